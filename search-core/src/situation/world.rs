//! What all copies of a problem share: its groundings and its goals.
//!
//! Editing an atom that no grounding lets vary gives it a slot, and the next plan from such a
//! state grounds again. The new grounding lets every slot vary, so it serves all the states that
//! earlier ones did, and the same edit never costs another.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use super::kept::lock;
use super::{Goal, State};
use crate::ground::{Given, Grounding, Layout, Meter, ProblemError};
use crate::model::{Condition, Instance, SymbolKind, Value};

/// How many goals keep their ground forms and their tables.
const GOALS_KEPT: usize = 64;

#[derive(Debug)]
pub(super) struct World {
    pub instance: Arc<Instance>,
    pub given: Given,
    pub first: Arc<Grounding>,
    /// Absent until the first grounding falls short.
    later: RwLock<Option<Later>>,
    /// The most recently used is in front.
    goals: Mutex<VecDeque<Arc<Goal>>>,
}

#[derive(Debug)]
struct Later {
    /// It may have slots that `grounding` lacks.
    layout: Layout,
    grounding: Arc<Grounding>,
    /// The goals whose derived facts have rules.
    served: Vec<Condition>,
}

impl World {
    /// Grounds a problem, and refuses it if it reads a value that it does not give.
    pub fn new(instance: Instance, meter: &Meter) -> Result<(Self, Arc<Goal>), ProblemError> {
        let instance = Arc::new(instance);
        let given = Given::new(&instance, meter)?;
        let goals = std::slice::from_ref(&instance.goal);
        let first = Arc::new(Grounding::new(
            &instance,
            &given,
            Layout::default(),
            goals,
            meter,
        )?);
        let goal = Arc::new(
            Goal::new(&first, &instance.goal, &[], meter)?.expect("its rules were asked for"),
        );
        goal.first_need()?;
        let goals = Mutex::new([Arc::clone(&goal)].into());
        Ok((
            Self {
                instance,
                given,
                first,
                later: RwLock::new(None),
                goals,
            },
            goal,
        ))
    }

    /// What an atom holds in the problem as it was built.
    pub fn initial(&self, atom: &[u32]) -> Option<Value> {
        let is_fact = self.instance.domain.symbol(atom[0]).kind == SymbolKind::Fact;
        self.given
            .get(atom)
            .or(is_fact.then_some(Value::Truth(false)))
    }

    /// Reads the fullest layout.
    pub fn read_layout<T>(&self, read: impl FnOnce(&Layout) -> T) -> T {
        let later = self.later.read().unwrap_or_else(PoisonError::into_inner);
        read(
            later
                .as_ref()
                .map_or(&self.first.layout, |later| &later.layout),
        )
    }

    /// A user's block may panic in `change`, which therefore changes nothing until it is done.
    fn change_later<T>(&self, change: impl FnOnce(&mut Later) -> T) -> T {
        let mut later = self.later.write().unwrap_or_else(PoisonError::into_inner);
        change(later.get_or_insert_with(|| Later {
            layout: self.first.layout.clone(),
            grounding: Arc::clone(&self.first),
            served: vec![self.instance.goal.clone()],
        }))
    }

    /// Lets the layout hold this value for this atom.
    pub fn make_room(&self, atom: &[u32], value: Value) {
        self.change_later(|later| {
            let slot = later
                .layout
                .slot_for(atom, self.given.get(atom), &self.instance);
            later.layout.bits_for(slot, value);
        });
    }

    /// The smallest grounding so far that `state` fits.
    pub fn existing_grounding_for(&self, state: &State) -> Option<Arc<Grounding>> {
        if state.fits(&self.first) {
            return Some(Arc::clone(&self.first));
        }
        let later = self.later.read().unwrap_or_else(PoisonError::into_inner);
        later
            .as_ref()
            .map(|later| &later.grounding)
            .filter(|grounding| state.fits(grounding))
            .cloned()
    }

    /// The goal `condition`, ground for a task that `state` fits.
    pub fn goal_for(
        &self,
        state: &State,
        condition: &Condition,
    ) -> Result<Arc<Goal>, ProblemError> {
        let is_it = |goal: &Goal| {
            goal.repairs.is_empty() && state.fits(&goal.grounding) && goal.condition == *condition
        };
        self.remembered(is_it, || {
            let meter = Meter::default();
            if state.fits(&self.first)
                && let Some(goal) = Goal::new(&self.first, condition, &[], &meter)?
            {
                return Ok(goal);
            }
            self.change_later(|later| {
                let mut ground = |served: &[Condition]| {
                    let grounding = Grounding::new(
                        &self.instance,
                        &self.given,
                        later.layout.clone(),
                        served,
                        &meter,
                    )?;
                    later.layout = grounding.layout.clone();
                    Ok(Arc::new(grounding))
                };
                if !state.fits(&later.grounding) {
                    later.grounding = ground(&later.served)?;
                }
                if let Some(goal) = Goal::new(&later.grounding, condition, &[], &meter)? {
                    return Ok(goal);
                }
                let served = [&later.served[..], std::slice::from_ref(condition)].concat();
                let grounding = ground(&served)?;
                let goal = Goal::new(&grounding, condition, &[], &meter)?
                    .expect("its rules were asked for");
                // Rules that read values which were never given would burden every other goal.
                if grounding.needs.len() <= later.grounding.needs.len() {
                    (later.grounding, later.served) = (grounding, served);
                }
                Ok(goal)
            })
        })
    }

    /// `goal`, with the further demand that these violations are gone.
    pub fn repairing(&self, goal: &Goal, repairs: &[u32]) -> Result<Arc<Goal>, ProblemError> {
        let is_it = |other: &Goal| {
            other.repairs == repairs
                && Arc::ptr_eq(&other.grounding, &goal.grounding)
                && other.condition == goal.condition
        };
        self.remembered(is_it, || {
            let repairing =
                Goal::new(&goal.grounding, &goal.condition, repairs, &Meter::default())?;
            Ok(repairing.expect("it reads what `goal` and the constraints read"))
        })
    }

    fn remembered(
        &self,
        is_it: impl Fn(&Goal) -> bool,
        make: impl FnOnce() -> Result<Goal, ProblemError>,
    ) -> Result<Arc<Goal>, ProblemError> {
        let mut goals = lock(&self.goals);
        let goal = match goals
            .iter()
            .position(|goal| is_it(goal))
            .and_then(|at| goals.remove(at))
        {
            Some(goal) => goal,
            None => {
                drop(goals);
                let goal = Arc::new(make()?);
                goals = lock(&self.goals);
                // Goals on a grounding that has been replaced would keep it alive.
                let current = |other: &Arc<Grounding>| {
                    Arc::ptr_eq(other, &self.first) || Arc::ptr_eq(other, &goal.grounding)
                };
                if !Arc::ptr_eq(&goal.grounding, &self.first) {
                    goals.retain(|other| current(&other.grounding));
                }
                goals.truncate(GOALS_KEPT - 1);
                goal
            }
        };
        goals.push_front(Arc::clone(&goal));
        Ok(goal)
    }
}
