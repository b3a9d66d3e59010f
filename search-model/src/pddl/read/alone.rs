//! A domain that is read before any problem.

use super::cost::Setting;
use super::init::Start;
use super::metric::Weights;
use super::sections::{Role, Sections};
use super::{Context, decimals, read};
use crate::meter::Meter;
use crate::pddl::syntax::Folded;
use crate::pddl::{Error, Source};
use crate::{Condition, Domain, Instance, ObjectId};

/// A domain file without a problem. [`read_domain`] makes one, and has an example.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DomainFile {
    /// A step costs what it adds to `total-cost`, or 1 if no action adds to that, or one assigns it.
    /// With durative actions, the makespan takes the place of those 1s.
    pub domain: Domain,
    /// The declared types. The first is `object`.
    pub hierarchy: Vec<DeclaredType>,
    /// For each of [`Domain::types`], the positions in `hierarchy` of the types that it joins.
    /// Only an `either` joins several.
    pub unions: Vec<Vec<usize>>,
    /// The name of each constant, by id.
    pub constants: Vec<String>,
    /// How many of [`Domain::symbols`] a file can name. The rest are what durative actions remember.
    pub declared_symbols: usize,
    /// Whether the steps' costs are what they add to `total-cost`.
    pub has_total_cost: bool,
    source: Source,
}

/// A type as `:types` declares it. [`read_domain`] has an example.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeclaredType {
    /// Its name, in lower case.
    pub name: String,
    /// The positions in [`DomainFile::hierarchy`] of its direct supertypes, apart from `object`.
    pub parents: Vec<usize>,
    /// The constants that are listed with this very type.
    pub constants: Vec<ObjectId>,
}

/// Reads and checks a domain alone.
///
/// ```
/// use search_core::pddl::{self, Source};
///
/// let text = "(define (domain fleet) (:types van - vehicle) (:predicates (idle ?v - vehicle)))";
/// let fleet = pddl::read_domain(&Source::new("fleet", text))?;
/// let van = fleet.hierarchy.iter().find(|ty| ty.name == "van").unwrap();
/// assert_eq!(fleet.hierarchy[van.parents[0]].name, "vehicle");
///
/// let text = "(define (problem monday) (:objects v1 - van) (:goal (idle v1)))";
/// assert_eq!(fleet.read_problem(&Source::new("monday", text))?.name, "monday");
/// # Ok::<(), pddl::Error>(())
/// ```
///
/// # Errors
/// Those of [`read`](fn@read). It also refuses what only a problem's objects give a meaning: an
/// object that is not among the constants, and a `forall` over the factors of one `scale-up`.
pub fn read_domain(source: &Source) -> Result<DomainFile, Error> {
    let meter = &Meter::default();
    let file = Folded::new(source, meter)?;
    let tree = file.tree(meter)?;
    let sections = file.locate(Sections::of(&tree, Role::Domain))?;
    let mut context = Context::declare((&file, &sections), None, meter)?;
    let declared_symbols = context.symbols.count();
    let (mut domain, snaps) = file.locate(context.definitions(&sections))?;
    let (total_cost, has_fractions) = (context.symbols.total_cost(), context.has_fractions);
    let (hierarchy, unions) = context.types.hierarchy();
    let (members, constants) = file.locate(context.finish(&mut domain, &sections))?;
    let weights = Some(Weights::of_total_cost(total_cost, &domain));
    let obstacle = |weights: &Weights| {
        weights
            .obstacle(&domain)
            .or(snaps.obstacle(weights, &domain))
    };
    let weights = weights.filter(|weights| obstacle(weights).is_none());
    let has_total_cost = weights.as_ref().is_some_and(|it| !it.of_numbers.is_empty());
    let setting = Setting {
        members: &members,
        start: &mut Start::default(),
        goal: &Condition::TRUE,
        unpriced: None,
    };
    snaps.charge(
        weights.unwrap_or_else(Weights::length),
        &mut domain,
        setting,
    );
    snaps.remember_durations(&mut domain, &members, &mut Start::default());
    if has_fractions {
        decimals::resolve(&mut domain, None, &mut [], meter)?;
    }
    snaps.join(&mut domain);
    Ok(DomainFile {
        domain,
        hierarchy,
        unions,
        constants: constants.names().map(str::to_owned).collect(),
        declared_symbols,
        has_total_cost,
        source: source.clone(),
    })
}

impl DomainFile {
    /// Reads a problem of this domain. Every declared type, symbol, operator and constant keeps its
    /// id. The actions are read again, since the problem's metric and objects bear on them.
    ///
    /// # Errors
    /// Those of [`read`](fn@read).
    pub fn read_problem(&self, problem: &Source) -> Result<Instance, Error> {
        read(&self.source, problem)
    }
}
