//! Finds the objects, facts and operators that a user names.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Answer, Error, refusal};
use crate::model::{Args, Extent, GroundAtom, Instance, ObjectId, Step, SymbolId};
use crate::plural::counted;
use crate::tools::pattern::{Sexp, notation};
use crate::{Situation, State};

type Objects = SmallVec<[ObjectId; 1]>;

pub(super) struct Names {
    /// Any state keeps the instance alive.
    owner: State,
    objects: FxHashMap<ObjectId, Sexp>,
    /// The objects that are written in each way.
    ids: FxHashMap<Sexp, Objects>,
    /// The same by their [`plain`] spelling, once one has been asked for.
    plain_ids: OnceLock<FxHashMap<String, Objects>>,
}

/// The items of a command's argument.
pub(super) fn read(text: &str) -> Answer<Vec<Sexp>> {
    notation::read(text).map_err(|error| {
        let place: String = text[error.span().start..].chars().take(24).collect();
        refusal(format!("{}: {place}", error.message()))
    })
}

/// Forgives letter case, and `-` for `_`.
fn loosely(name: &str) -> String {
    name.to_lowercase().replace('-', "_")
}

/// Also forgives quotes.
fn plain(item: &Sexp) -> String {
    loosely(&item.to_string().replace('"', ""))
}

/// The position of a name that is spelled exactly so, or else of the only one that nearly is.
pub(super) fn position<'n>(
    name: &str,
    known: impl Iterator<Item = &'n str> + Clone,
) -> Option<usize> {
    known.clone().position(|known| known == name).or_else(|| {
        let name = loosely(name);
        only(
            known
                .enumerate()
                .filter(|(_, known)| loosely(known) == name),
        )
        .map(|(at, _)| at)
    })
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

/// Says that `name` is not `what`, and offers what was likely meant.
pub(super) fn unknown(what: &str, name: &str, known: impl Iterator<Item: AsRef<str>>) -> Error {
    const SHORT: usize = 40;
    let owned: Vec<_> = known.collect();
    let known: Vec<_> = owned.iter().map(AsRef::as_ref).collect();
    let slips = name.len().min(SHORT) / 3;
    let hint = match search_model::spelling::closest(name, known.iter().copied(), slips) {
        Some(nearest) => format!("; did you mean `{nearest}`?"),
        None if (1..=8).contains(&known.len()) => format!("; there are `{}`", known.join("`, `")),
        None => String::new(),
    };
    refusal(format!("`{name}` is not {what}{hint}"))
}

impl Names {
    pub fn new(problem: &Situation) -> Self {
        let instance = problem.instance();
        let (mut objects, mut ids) = (FxHashMap::default(), FxHashMap::<_, Objects>::default());
        for &id in instance.members.iter().flatten() {
            objects.entry(id).or_insert_with(|| {
                let written = notation::object(&instance.host.object_name(id));
                ids.entry(written.clone()).or_default().push(id);
                written
            });
        }
        Self {
            owner: problem.start_state().clone(),
            objects,
            ids,
            plain_ids: OnceLock::new(),
        }
    }

    pub fn instance(&self) -> &Instance {
        self.owner.instance()
    }

    /// An object as it stands in the facts that a query sees.
    pub fn written(&self, object: ObjectId) -> Sexp {
        self.objects[&object].clone()
    }

    /// An item as the problem's messages would show it.
    pub fn shown(&self, item: &Sexp) -> String {
        let name = |ids: &Objects| self.instance().host.object_name(ids[0]);
        self.ids.get(item).map_or_else(|| item.to_string(), name)
    }

    pub fn symbols(&self) -> impl Iterator<Item = &str> + Clone {
        self.instance()
            .domain
            .symbols
            .iter()
            .map(|symbol| &*symbol.name)
    }

    pub fn operators(&self) -> impl Iterator<Item = &str> + Clone {
        self.instance()
            .domain
            .operators
            .iter()
            .map(|operator| &*operator.name)
    }

    pub fn symbol(&self, name: &Sexp) -> Option<SymbolId> {
        position(name.as_bare()?, self.symbols()).map(|at| at as SymbolId)
    }

    pub fn operator(&self, name: &Sexp) -> Answer<u32> {
        let name = name.to_string();
        let found = position(&name, self.operators()).map(|at| at as u32);
        found.ok_or_else(|| unknown("an operator", &name, self.operators()))
    }

    /// The objects that fit and are written so, or else those that nearly are.
    fn spelled(&self, item: &Sexp, fits: impl Fn(ObjectId) -> bool) -> Vec<ObjectId> {
        let fitting = |ids: Option<&Objects>| {
            Vec::from_iter(ids.into_iter().flatten().copied().filter(|&id| fits(id)))
        };
        let exact = fitting(self.ids.get(item));
        if !exact.is_empty() {
            return exact;
        }
        let plain_ids = self.plain_ids.get_or_init(|| {
            let mut ids = FxHashMap::<_, Objects>::default();
            for (&id, written) in &self.objects {
                ids.entry(plain(written)).or_default().push(id);
            }
            ids
        });
        fitting(plain_ids.get(&plain(item)))
    }

    /// The object of any type that an item stands for.
    pub fn any_object(&self, item: &Sexp) -> Option<ObjectId> {
        self.spelled(item, |_| true).into_iter().min()
    }

    pub fn binding(&self, item: &Sexp, extent: Extent) -> Answer<u32> {
        let instance = self.instance();
        let (kind, ids) = (instance.extent_name(extent), instance.bindings(extent));
        let found = match extent {
            Extent::Objects(_) => self.spelled(item, |id| instance.admits(extent, id)),
            Extent::Integers { first, count } => {
                let offset = || u32::try_from(item.as_integer()?.checked_sub(first)?).ok();
                Vec::from_iter(offset().filter(|&offset| offset < count))
            }
        };
        match (&found[..], item.as_list(), extent) {
            ([binding], ..) => Ok(*binding),
            ([_, ..], ..) => Err(refusal(format!(
                "several objects of `{kind}` look like `{}`; `do` can take a number from `actions`",
                self.shown(item)
            ))),
            (_, Some([inner]), _) => self.binding(inner, extent),
            (.., Extent::Integers { .. }) => Err(refusal(format!("`{item}` is not in {kind}"))),
            _ => {
                let names = ids.map(|id| instance.host.object_name(id));
                Err(unknown(
                    &format!("an object of `{kind}`"),
                    &self.shown(item),
                    names,
                ))
            }
        }
    }

    /// Takes `stack (A, B)` for `stack(A, B)`, unless `(A, B)` is an object.
    pub fn spread<'s>(&self, args: &'s [Sexp], wanted: usize) -> &'s [Sexp] {
        match args {
            [list] if wanted != 1 && !self.ids.contains_key(list) => {
                let items = list.as_list().filter(|items| items.len() == wanted);
                items.unwrap_or(args)
            }
            _ => args,
        }
    }

    pub fn check_count(&self, name: &str, extents: &[Extent], given: usize) -> Answer<()> {
        if extents.len() == given {
            return Ok(());
        }
        let kinds = extents
            .iter()
            .map(|&extent| self.instance().extent_name(extent));
        let (usage, wanted) = (
            crate::model::applied(name, kinds),
            counted(extents.len(), "argument"),
        );
        Err(refusal(format!("`{usage}` takes {wanted}, not {given}")))
    }

    pub fn bindings(&self, name: &str, extents: &[Extent], args: &[Sexp]) -> Answer<Args> {
        let args = self.spread(args, extents.len());
        self.check_count(name, extents, args.len())?;
        let pairs = args.iter().zip(extents);
        pairs
            .map(|(arg, &extent)| self.binding(arg, extent))
            .collect()
    }

    pub fn symbol_extents(&self, symbol: SymbolId) -> Vec<Extent> {
        let params = &self.instance().domain.symbol(symbol).params;
        params.iter().copied().map(Extent::Objects).collect()
    }

    pub fn operator_extents(&self, operator: u32) -> Vec<Extent> {
        let params = &self.instance().domain.operators[operator as usize].params;
        params.iter().map(|param| param.extent).collect()
    }

    pub fn atom(&self, symbol: SymbolId, args: &[Sexp]) -> Answer<GroundAtom> {
        let name = &self.instance().domain.symbol(symbol).name;
        let args = self.bindings(name, &self.symbol_extents(symbol), args)?;
        Ok(GroundAtom { symbol, args })
    }

    /// Reads `stack(A, B)`, `(stack A B)` or `stack A B`.
    pub fn step(&self, text: &str) -> Answer<Step> {
        let items = read(text)?;
        let words = match &items[..] {
            [only] => only.as_list().unwrap_or(&items),
            _ => &items,
        };
        let (name, args) = words.split_first().ok_or(refusal("expected an action"))?;
        let operator = self.operator(name)?;
        let name = &self.instance().domain.operators[operator as usize].name;
        let args = self.bindings(name, &self.operator_extents(operator), args)?;
        Ok(Step { operator, args })
    }
}
