//! A plan as data that outlives the program.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::SeqAccessDeserializer;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::api::planning::steps_of;
use crate::api::tasks::{judge, plan_of};
use crate::hierarchy::Solution;
use crate::model::{Decomposition, Mark, Step};
use crate::search::PlanFor;
use crate::{CheckError, Plan, PlanCost, Stats, Typed};

const ACTIONS: &str = "actions";
const DECOMPOSITION: &str = "decomposition";

/// A plan is stored as the sequence of its actions. Read that back as a `Vec` of actions, and make
/// it a plan again with [`Typed::restore`](crate::Typed::restore), which checks it.
///
/// A plan for tasks is stored as a map of its actions and its decomposition. Read that back as a
/// [`StoredPlan`].
impl<State, Action: Serialize, Cost: Copy> Serialize for Plan<State, Action, Cost> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Some(decomposition) = self.decomposition() else {
            return self.actions().serialize(serializer);
        };
        let mut map = serializer.serialize_map(Some(2))?;
        map.serialize_entry(ACTIONS, self.actions())?;
        map.serialize_entry(
            DECOMPOSITION,
            &Vec::from_iter(decomposition.marks().map(Stored::from)),
        )?;
        map.end()
    }
}

/// A [`Mark`]. A step is the next of the actions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Stored {
    Root(Vec<u32>),
    Task(u32, u32, Vec<u32>),
    Achieve(u32, Vec<u32>),
    End,
    Step,
    Turn(u32),
}

impl From<Mark<'_>> for Stored {
    fn from(mark: Mark<'_>) -> Self {
        match mark {
            Mark::Root(args) => Self::Root(args.into()),
            Mark::Task { task, method, args } => Self::Task(task, method, args.into()),
            Mark::Achieve { position, args } => Self::Achieve(position, args.into()),
            Mark::End => Self::End,
            Mark::Step(_) => Self::Step,
            Mark::Turn(entry) => Self::Turn(entry),
        }
    }
}

/// A plan for tasks as it is read back, before a problem has checked it. In a format that describes
/// itself, such as JSON, a plan without tasks can be read as one too.
///
/// ```
/// # use search_core::{StoredPlan, prelude::*};
/// # ops! { mod camp { state { fed; } op eat() { add: fed; } task dine() { method now { eat(); } } } }
/// # problem! { struct Lunch for camp { tasks: dine(); } }
/// # fn load(lunch: &Lunch, stored: StoredPlan<camp::Action>) -> Result<(), Box<dyn std::error::Error>> {
/// // `stored` was deserialized from what a plan was serialized to.
/// let plan = lunch.restore_stored(stored)?;
/// println!("{}", lunch.tree(&plan));
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredPlan<Action> {
    actions: Vec<Action>,
    marks: Option<Vec<Stored>>,
}

impl<Action> StoredPlan<Action> {
    /// Its actions. [`Typed::restore`] finds a decomposition for them anew.
    pub fn into_actions(self) -> Vec<Action> {
        self.actions
    }

    pub(super) fn restored<P: Typed<C, Action = Action>, C: PlanCost>(
        self,
        problem: &P,
    ) -> Result<PlanFor<P>, CheckError> {
        let Some(marks) = &self.marks else {
            return problem.restore(self.actions);
        };
        let marks = joined(marks, &steps_of(problem, &self.actions)?).ok_or_else(|| {
            let reason = "the stored decomposition has another number of steps".to_owned();
            CheckError::Undecomposed { reason }
        })?;
        let situation = problem.situation();
        let price = judge(situation, situation.start_state(), &marks)?;
        Ok(plan_of(
            problem,
            Solution { marks, price },
            Stats::default(),
        ))
    }
}

fn joined(marks: &[Stored], steps: &[Step]) -> Option<Decomposition> {
    let mut steps = steps.iter();
    let marks = marks.iter().map(|mark| {
        Some(match *mark {
            Stored::Root(ref args) => Mark::Root(args),
            Stored::Task(task, method, ref args) => Mark::Task { task, method, args },
            Stored::Achieve(position, ref args) => Mark::Achieve { position, args },
            Stored::End => Mark::End,
            Stored::Step => Mark::Step(steps.next()?.into()),
            Stored::Turn(entry) => Mark::Turn(entry),
        })
    });
    marks.collect::<Option<_>>().filter(|_| steps.len() == 0)
}

impl<'de, Action: Deserialize<'de>> Deserialize<'de> for StoredPlan<Action> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match deserializer.is_human_readable() {
            true => deserializer.deserialize_any(Reader(PhantomData)),
            false => deserializer.deserialize_map(Reader(PhantomData)),
        }
    }
}

struct Reader<Action>(PhantomData<Action>);

impl<'de, Action: Deserialize<'de>> Visitor<'de> for Reader<Action> {
    type Value = StoredPlan<Action>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a stored plan")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, actions: A) -> Result<Self::Value, A::Error> {
        let actions = Vec::deserialize(SeqAccessDeserializer::new(actions))?;
        Ok(StoredPlan {
            actions,
            marks: None,
        })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let (mut actions, mut marks) = (None, None);
        while let Some(key) = map.next_key::<String>()? {
            match &*key {
                ACTIONS => actions = Some(map.next_value()?),
                DECOMPOSITION => marks = Some(map.next_value()?),
                other => return Err(de::Error::unknown_field(other, &[ACTIONS, DECOMPOSITION])),
            }
        }
        let actions = actions.ok_or_else(|| de::Error::missing_field(ACTIONS))?;
        Ok(StoredPlan { actions, marks })
    }
}
