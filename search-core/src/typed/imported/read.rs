//! Has the PDDL reader read a problem with its domain's file.

use std::sync::Arc;

use search_model::meter::Meter;
use search_model::pddl::{Error, ErrorKind, Source, read_within};
use smallvec::smallvec;

use super::{ANY_OBJECT, File, Import, Name, Reading, text};
use crate::model::{Costs, Domain, Instance, Method, Subtask};
use crate::search::Watch;
use crate::typed::objects::Objects;
use crate::typed::schema::Schema;
use crate::{ProblemError, Situation};

/// Reads and grounds a problem file.
pub fn load(schema: &'static Schema, problem: &Source) -> Result<Situation, Error> {
    let mut objects = Objects::new(schema);
    let file = schema.file.expect("only an imported domain has `load`");
    let mut instance = read(file, problem, &Meter::default())?;
    let constants = file.constants.len();
    let mut kinds = Vec::new();
    for id in (constants as u32..).take(count_objects(&instance).saturating_sub(constants)) {
        objects.add(
            ANY_OBJECT,
            Box::new(Name::new(&instance.host.object_name(id))),
        )?;
        kinds.push(smallvec![]);
    }
    let import = objects.import.as_mut().expect("the domain is imported");
    import.kinds.extend(kinds);
    for (members, &ty) in instance.members.iter().zip(file.modelled) {
        (members.iter()).for_each(|&object| import.kinds[object as usize].push(ty));
    }
    import.note(&objects.decoded.domain, &instance);
    instance.host = Arc::new(objects);
    Ok(Situation::new(instance)?)
}

/// The model's first type is `object`. A domain with no parameters has none, and needs no objects.
fn count_objects(instance: &Instance) -> usize {
    instance.members.first().map_or(0, Vec::len)
}

/// Turns what a `problem!` has stated into the task that the same data would be in a file.
pub fn read_as_pddl(stated: Instance, watch: Watch) -> Result<Instance, ProblemError> {
    let import = Objects::of(&stated)
        .import
        .as_ref()
        .expect("the domain is imported");
    let problem = Source::new(&stated.name, text::problem(&stated, import)?);
    let refusal = |error: Error| match error.kind() {
        ErrorKind::Stopped(limit) => ProblemError::Stopped(limit),
        _ => ProblemError::Pddl {
            message: error.message().to_owned(),
        },
    };
    let mut instance = read(import.file, &problem, &Meter::new(watch)).map_err(refusal)?;
    import.note(&stated.domain, &instance);
    if let Some(tasks) = &stated.tasks {
        let mut tasks = Method::clone(tasks);
        import.restate_tasks(&mut tasks.body)?;
        instance.tasks = Some(tasks.into());
    }
    (instance.name, instance.host) = (stated.name, stated.host);
    Ok(instance)
}

fn read(file: &File, problem: &Source, meter: &Meter) -> Result<Instance, Error> {
    let instance = read_within(&Source::decode(file.path, file.bytes), problem, meter)?;
    if !file.has_real_costs && (instance.domain.costs != Costs::Whole || instance.is_timed()) {
        let message = format!(
            "this problem has times or fractional costs, but its module counts in integers: \
             import it with `from {:?} {{ costs: f64; }}`",
            file.path
        );
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    Ok(instance)
}

impl Import {
    fn note(&self, declared: &Domain, read: &Instance) {
        let (could_change, changes) = (declared.written_symbols(), read.domain.written_symbols());
        let is_priced = (declared.symbols.iter().zip(could_change).zip(changes)).map(
            |((symbol, could_change), changes)| {
                !changes && (could_change || symbol.name == "total-cost")
            },
        );
        self.reading.get_or_init(|| Reading {
            domain: Arc::clone(&read.domain),
            host: Arc::clone(&read.host),
            is_priced: is_priced.collect(),
        });
    }

    fn restate_tasks(&self, tasks: &mut [Subtask]) -> Result<(), ProblemError> {
        tasks.iter_mut().try_for_each(|task| match task {
            Subtask::Achieve(condition) => self.restate(condition),
            Subtask::InOrder(inner) | Subtask::AnyOrder(inner, _) => self.restate_tasks(inner),
            _ => Ok(()),
        })
    }
}
