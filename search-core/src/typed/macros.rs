//! The two macros, and the fixed parts of what they generate.
//!
//! `ops!` and `problem!` hand `$crate` to the procedural macros, so generated code finds this
//! library under whatever name the user depends on it.

/// Declares a planning domain: its object types, state, operators and constraints.
///
/// The block becomes an ordinary module. It holds the object types, an `Action` enum with a variant
/// for each operator, a `Fact` enum, and a function for each state declaration.
///
/// With the `pddl` feature, `ops! { mod name from "file.pddl"; }` takes the declarations from a PDDL
/// file. `docs/import.md` describes that.
///
/// ```
/// use search_core::prelude::*;
///
/// ops! {
///     pub mod house {
///         enum Room { Hall, Kitchen, Cellar }
///
///         state {
///             door(Room, Room);   // a fact
///             robot: Room;        // one object at a time
///             battery: i64;       // a number
///         }
///
///         never flat: battery < 0;
///
///         op walk(from: Room, to: Room) {
///             pre: robot == from, door(from, to) || door(to, from);
///             set: robot = to, battery -= 10;
///         }
///     }
/// }
///
/// use house::{Action, Room::*};
/// assert_eq!(Action::Walk { from: Hall, to: Kitchen }.to_string(), "walk(Hall, Kitchen)");
/// assert_eq!(house::door(Hall, Cellar), house::Fact::Door(Hall, Cellar));
/// ```
///
/// | Declaration | Meaning |
/// | --- | --- |
/// | `enum Room { Hall, … }` | An object type whose objects are its variants. |
/// | `type Place = u32;` | An object type whose objects each problem lists. |
/// | `state { … }` | Facts, `i64` and `f64` numbers, and state that holds one object. The last two may have a default: `= 0`. |
/// | `given map: NavMesh;` | A value that each problem supplies, and that Rust blocks can read. |
/// | `costs: f64;` | Makes the costs `f64`s. Without it they are integers. |
/// | `derive name(x: T): condition;` | A fact computed from the rest of the state. |
/// | `never name(x: T): condition;` | What no state of a plan may satisfy. |
/// | `op name(x: T, n: 1..=3) { … }` | An operator, with the clauses below. `x: T in { iterator }` takes a variable's candidates from Rust. |
/// | `task name(x: T) { method name { … } … }` | Something to do, and the ways of doing it. See [`Hierarchical`](crate::Hierarchical). |
///
/// | Clause | Meaning |
/// | --- | --- |
/// | `pre: condition, …;` | What must hold before the step. |
/// | `add: fact, …;` and `del: fact, …;` | The facts that become true and false. |
/// | `set: x = value, n += number, …;` | New values for numbers and object-valued state. |
/// | `cost: number;` | The cost of the step; 1 if left out. |
/// | `duration: number;` | How long the step takes in a schedule. |
/// | `uses: fact, amount of number;` | What the step takes at its start and gives back at its end. |
/// | `at_start { … }`, `during: condition;`, `at_end { … }` | Conditions and effects at exact moments. |
/// | `let name = value;` | A name for a formula. |
/// | `for x: T if filter { … }`, `if condition { … } else { … }` | Effects for each object, or under a condition. |
///
/// Conditions have `!`, `&&`, `||`, comparisons, `all(x: T) { … }` and `any(x: T) { … }`. Numbers
/// have `+ - * / %`, `min`, `max`, `abs`, `floor`, `ceil`, `round`, `sqrt`, `count(x: T) { … }`,
/// `sum(x: T) { … }` and `if … { … } else { … }`. A `{ block }` is pure Rust over the variables.
/// `docs/language.md` is the full reference.
#[macro_export]
macro_rules! ops {
    ($($block:tt)*) => {
        $crate::__private::ops! { $crate [] { $($block)* } }
    };
}

/// Declares a planning problem: the objects, start and goal for a domain made by [`ops!`].
///
/// The block becomes a struct that implements [`Problem`](crate::Problem),
/// [`Planning`](crate::Planning) and [`Typed`](crate::Typed). Its `new` takes the parameters after
/// the struct's name and gives a `Result<Self, ProblemError>`. `new_within` takes
/// [`&Limits`](crate::Limits) before them, and `building` gives a [`Building`](crate::Building),
/// which grounds in slices.
///
/// ```
/// use search_core::prelude::*;
///
/// ops! {
///     pub mod roads {
///         type Town = String;
///         state { road(Town, Town); at: Town; }
///         op drive(from: Town, to: Town) { pre: at == from, road(from, to); set: at = to; }
///     }
/// }
///
/// problem! {
///     pub struct Trip(route: &[&str], destination: &str) for roads {
///         objects { Town: route; }
///         init: at = route[0], for pair in route.windows(2) { road(pair[0], pair[1]) };
///         goal: at == destination;
///     }
/// }
///
/// let plan = Trip::new(&["Ayr", "Oban", "Wick"], "Wick")?.solve()?;
/// assert_eq!(plan.len(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Arguments and values are Rust expressions, which are never moved, and `for`, `if`, `match` and
/// `let` are Rust's own. A goal may use every condition of [`ops!`]. So may a wish, as in
/// `prefer: fed worth 50;`, which a plan pays for if it does not hold at the end. The domain's types
/// hide outer ones of the same name, which `self::Name` reaches.
///
/// `tasks: dine(), go(Home);` lists what is to be done, with a goal or without one.
///
/// For schedules, `events: at 480 { open(Shop) };` lists what the world does by itself, and
/// `goal: fed by 720;` sets a deadline.
///
/// # Panics
/// Where a step or the goal cannot be evaluated, as on an overflow, the struct's `successors` and
/// `is_goal` panic. Searches call their `try_` forms, and end with an error instead.
#[macro_export]
macro_rules! problem {
    ($($block:tt)*) => {
        $crate::__private::problem! { $crate [] { $($block)* } }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __traits_from_parts {
    ($name:ty) => {
        impl ::core::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                $crate::__private::Named::debug(self, f)
            }
        }

        impl ::core::fmt::Display for $name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                $crate::__private::Named::display(self, f)
            }
        }

        impl ::core::cmp::PartialEq for $name {
            fn eq(&self, other: &Self) -> ::core::primitive::bool {
                $crate::__private::Named::parts(self) == $crate::__private::Named::parts(other)
            }
        }

        impl ::core::cmp::Eq for $name {}

        impl ::core::hash::Hash for $name {
            fn hash<H: ::core::hash::Hasher>(&self, hasher: &mut H) {
                ::core::hash::Hash::hash(&$crate::__private::Named::parts(self), hasher);
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __problem_traits {
    ($name:ty, $action:ty, $fact:ty, $cost:ty) => {
        impl $crate::Problem for $name {
            type State = $crate::State;
            type Action = $action;
            type Cost = $cost;
            const PACKS: ::core::primitive::bool = true;

            fn start(&self) -> $crate::State {
                $crate::Problem::start(&self.situation)
            }

            fn is_goal(&self, state: &$crate::State) -> ::core::primitive::bool {
                $crate::Problem::is_goal(&self.situation, state)
            }

            fn successors(
                &self,
                state: &$crate::State,
                emit: impl ::core::ops::FnMut(Self::Action, $crate::State, Self::Cost),
            ) {
                $crate::Problem::try_successors(self, state, emit)
                    .unwrap_or_else(|invalid| ::core::panic!("{invalid}"));
            }

            fn unsearchable(&self) -> ::core::option::Option<$crate::Invalid> {
                $crate::Problem::unsearchable(&self.situation)
            }

            fn packed(&self) -> ::core::option::Option<$crate::__private::Space> {
                $crate::__private::space::<$cost>(&self.situation)
            }

            fn packed_action(
                &self,
                step: ::core::primitive::u32,
            ) -> ::core::option::Option<Self::Action> {
                let step = self.situation.ground_step(step);
                ::core::option::Option::Some($crate::Planning::action(self, step))
            }

            fn try_is_goal(
                &self,
                state: &$crate::State,
            ) -> ::core::result::Result<::core::primitive::bool, $crate::Invalid> {
                self.situation.reached(state)
            }

            fn try_successors(
                &self,
                state: &$crate::State,
                mut emit: impl ::core::ops::FnMut(Self::Action, $crate::State, Self::Cost),
            ) -> ::core::result::Result<(), $crate::Invalid> {
                self.situation.expand(state, &mut |step, next, cost| {
                    emit(
                        $crate::Planning::action(self, step),
                        next,
                        $crate::__private::cost_of(&self.situation, cost),
                    );
                })
            }

            fn heap_bytes(&self, state: &$crate::State) -> ::core::primitive::usize {
                $crate::Problem::heap_bytes(&self.situation, state)
            }
        }

        impl $crate::Planning<$cost> for $name {
            fn situation(&self) -> &$crate::Situation {
                &self.situation
            }

            fn with_situation(&self, situation: $crate::Situation) -> Self {
                Self { situation }
            }

            fn action(&self, step: $crate::model::StepRef<'_>) -> Self::Action {
                $crate::__private::action(&self.situation, step)
            }

            fn step(
                &self,
                action: &Self::Action,
            ) -> ::core::result::Result<$crate::model::Step, $crate::ProblemError> {
                $crate::__private::step(&self.situation, &$crate::__private::Named::parts(action))
            }
        }

        impl $crate::Typed<$cost> for $name {
            type Fact = $fact;
        }
    };
}
