//! Moves a follower to a problem that has read the world anew.

use super::Follower;
use crate::api::PlanCost;
use crate::api::planning::Planning;
use crate::search::Problem;

impl<P: Planning<C> + Problem<Cost = C>, C: PlanCost> Follower<P> {
    /// Goes on with another problem of the same type, whose states it must be given from now on.
    ///
    /// It keeps its plan where that still works in the new problem, though it may no longer be the
    /// cheapest. A search that a time slice has interrupted goes on, and its plan is judged likewise.
    ///
    /// A follower with one goal takes that of `fresh`. One with [several](Self::prioritized) carries
    /// over those that came from `with_goal` or `with_wishes`, and there a fact or a comparison about
    /// an object that is gone is false. If that fails, as it does for a copy from `with_tasks`, the
    /// next action is the error.
    ///
    /// It keeps its place in its tasks if `fresh` has the same tasks and the same objects. Otherwise
    /// it begins those of `fresh`.
    ///
    /// ```
    /// use search_core::prelude::*;
    ///
    /// ops! {
    ///     mod woods {
    ///         type Tree = u32;
    ///         state { near(Tree); has_wood; }
    ///         op approach(tree: Tree) { add: near(tree); cost: { i64::from(*tree) }; }
    ///         op chop(tree: Tree) { pre: near(tree); add: has_wood; }
    ///     }
    /// }
    /// problem! {
    ///     struct Errand(trees: &[u32]) for woods { objects { Tree: trees; } goal: has_wood; }
    /// }
    ///
    /// let errand = Errand::new(&[5, 9])?;
    /// let mut follower = Follower::new(&errand);
    /// assert_eq!(follower.next_action(&errand.start())?, Some(woods::Action::Approach { tree: 5 }));
    ///
    /// // Another tree falls, which changes nothing. Then ours does.
    /// for (trees, tree, searches) in [([7, 5], 5, 1), ([7, 8], 7, 2)] {
    ///     let fresh = Errand::new(&trees)?;
    ///     follower.switch_to(&fresh);
    ///     assert_eq!(follower.next_action(&fresh.start())?, Some(woods::Action::Approach { tree }));
    ///     assert_eq!(follower.searches(), searches);
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn switch_to(&mut self, fresh: &P) {
        self.refusal = None;
        if let [only] = &mut self.goals[..] {
            only.clone_from(fresh);
        } else {
            let carried = |goal: &P| {
                let situation = goal.situation().carried_to(fresh.situation());
                situation.map(|situation| fresh.with_situation(situation))
            };
            match self.goals.iter().map(carried).collect() {
                Ok(goals) => self.goals = goals,
                Err(error) => self.refusal = Some(error),
            }
        }
        self.doubt();
    }

    /// Like [`switch_to`](Self::switch_to), but with all of its goals given anew, as for
    /// [`prioritized`](Self::prioritized). Each takes the place of the goal at its position. If
    /// their number changes, it keeps no plan.
    ///
    /// ```
    /// # use search_core::prelude::*;
    /// ops! { mod camp { state { fed; warm; } op eat() { add: fed; } op light() { add: warm; } } }
    /// problem! { struct Evening for camp { goal: fed; } }
    ///
    /// let fed = Evening::new()?;
    /// let (now, mut follower) = (fed.start(), Follower::new(&fed));
    /// follower.switch_to_goals([fed.with_goal(camp::warm())?, fed]);
    /// assert_eq!(follower.next_action(&now)?, Some(camp::Action::Light));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn switch_to_goals(&mut self, goals: impl IntoIterator<Item = P>) {
        let count = self.goals.len();
        self.goals.clear();
        self.goals.extend(goals);
        if self.goals.len() != count {
            (self.course, self.search, self.missions) = (None, None, Default::default());
        }
        self.refusal = None;
        self.doubt();
    }

    /// Says that the last action has not been carried out, because it failed or is still under way.
    ///
    /// This matters only with tasks. There a step that changes nothing would otherwise count as
    /// taken, since the state is the one that was expected after it.
    ///
    /// ```
    /// # use search_core::prelude::*;
    /// ops! { mod door { state { open; } op push() { add: open; } task enter() { method by_force { push(); } } } }
    /// problem! { struct Enter for door { init: open; tasks: enter(); } }
    ///
    /// let enter = Enter::new()?;
    /// let mut follower = Follower::new(&enter);
    /// assert_eq!(follower.next_action(&enter.start())?, Some(door::Action::Push));
    /// follower.retract();
    /// assert_eq!(follower.next_action(&enter.start())?, Some(door::Action::Push));
    /// assert_eq!(follower.next_action(&enter.start())?, None);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn retract(&mut self) {
        self.missions.retract();
    }

    /// Trusts nothing that it found out about the goals that it had before.
    fn doubt(&mut self) {
        // From an unchanged start, a search that fails would pass for a proof about another goal.
        self.search.take_if(|attempt| {
            let old = attempt.run.problem().situation();
            let new = self.goals[attempt.goal].situation();
            new.owns(old.start_state()) && old.goal() != new.goal()
        });
        self.missions.switch_to(&self.goals);
        self.rests.clear();
        if let Some(course) = &mut self.course {
            course.needs_review = true;
        }
    }
}
