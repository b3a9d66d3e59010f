//! What the `new` of a `problem!` calls to build its instance.

use std::cell::OnceCell;
use std::sync::Arc;

use super::junction::truth;
use super::mention::{ANumber, Amount, HasValue, Mention, Operand, Stated, Truthful, ValueOf};
use super::object::{Held, IntoObject, ObjectType};
use super::objects::Objects;
use super::reads::{Reads, Side};
use super::schema::Schema;
use crate::model::{
    Arithmetic, Atom, Comparison, Condition, Domain, GroundAtom, Instance, Number, ObjectId,
    SymbolId, SymbolKind, Term, TypeId, Value,
};
use crate::{ProblemError, Situation};

/// The most objects of one type, which also ends an endless list.
const MAX_OBJECTS: usize = 1 << 24;

/// It keeps the first error and carries on, so that generated code need not branch.
pub struct Builder {
    name: &'static str,
    objects: Objects,
    members: Vec<Vec<ObjectId>>,
    init: Vec<(GroundAtom, Value)>,
    error: OnceCell<ProblemError>,
}

impl Builder {
    pub fn new(name: &'static str, schema: &'static Schema) -> Self {
        let objects = Objects::new(schema);
        let members = objects
            .decoded
            .variant_ids
            .iter()
            .map(|ids| ids.clone().collect())
            .collect();
        Self {
            name,
            objects,
            members,
            init: Vec::new(),
            error: OnceCell::new(),
        }
    }

    pub fn finish(self, goal: Condition) -> Result<Situation, ProblemError> {
        let Self {
            name,
            objects,
            members,
            init,
            error,
        } = self;
        if let Some(error) = error.into_inner() {
            return Err(error);
        }
        let domain = Arc::clone(&objects.decoded.domain);
        Situation::new(Instance {
            name: name.to_owned(),
            domain,
            members,
            init,
            goal,
            host: Arc::new(objects),
        })
    }

    fn fail(&self, error: ProblemError) {
        self.error.get_or_init(|| error);
    }

    fn domain(&self) -> &Domain {
        &self.objects.decoded.domain
    }

    fn list(&mut self, objects: &mut dyn Iterator<Item = Held>) {
        for object in objects {
            let Held::Listed(ty, object) = object else {
                continue;
            };
            if self.members[ty as usize].len() == MAX_OBJECTS {
                let place = format!("the list of `{}`", self.objects.type_name(ty));
                return self.fail(ProblemError::TooLarge {
                    place,
                    limit: MAX_OBJECTS as u64,
                });
            }
            match self.objects.add(ty, object) {
                Ok(id) => self.members[ty as usize].push(id),
                Err(error) => return self.fail(error),
            }
        }
    }

    /// The objects that a quantifier ranges over.
    pub fn objects<T>(&self, ty: &ObjectType<T>) -> Vec<T> {
        self.members[ty.id as usize]
            .iter()
            .map(|&id| ty.copy(self.objects.get(ty, id)))
            .collect()
    }

    #[inline(never)]
    pub fn fact<K: Stated>(&mut self, fact: Mention<K>) {
        self.state(fact.operand, Value::Truth(true));
    }

    #[inline(never)]
    pub fn give<K: HasValue>(&mut self, state: Mention<K>, value: impl ValueOf<K, K::Value>) {
        let value = self.value(value.value_of(&state.kind));
        self.state(state.operand, value);
    }

    fn value(&self, operand: Operand) -> Value {
        match operand {
            Operand::Number(number) if let Number::Constant(value) = *number => {
                Value::Number(value)
            }
            other => Value::Object(self.id(&other)),
        }
    }

    fn state(&mut self, state: Operand, value: Value) {
        let (symbol, args) = into_state(state);
        let args = args.iter().map(|arg| self.id(arg)).collect();
        self.init.push((GroundAtom { symbol, args }, value));
    }

    fn id(&self, object: &Operand) -> ObjectId {
        let Operand::Object(object) = object else {
            unreachable!("`init` cannot read state")
        };
        self.objects.id(object.part()).unwrap_or_else(|error| {
            self.fail(error);
            0
        })
    }

    #[inline(never)]
    pub fn holds<K: Truthful>(&self, fact: Mention<K>) -> Condition {
        self.condition(fact.operand)
    }

    fn condition(&self, fact: Operand) -> Condition {
        let mut reads = Reads::within(0);
        let atom = self.atom(fact, &mut reads);
        reads.condition(Condition::Fact(atom))
    }

    fn atom(&self, state: Operand, reads: &mut Reads) -> Atom {
        let (symbol, args) = into_state(state);
        let term = |(arg, &ty): (Operand, &TypeId)| {
            self.require_type(&arg, ty);
            let side = self.side(arg, reads);
            reads.term(side, self.domain())
        };
        Atom {
            symbol,
            args: args
                .into_iter()
                .zip(&self.domain().symbol(symbol).params)
                .map(term)
                .collect(),
        }
    }

    fn side(&self, object: Operand, reads: &mut Reads) -> Side {
        match object {
            Operand::State(..) => Side::Read(self.atom(object, reads)),
            _ => Side::Term(Term::Object(self.id(&object))),
        }
    }

    /// The type of a listed object, or of the object that a state holds.
    fn type_of(&self, operand: &Operand) -> Option<TypeId> {
        match *operand {
            Operand::Object(Held::Listed(ty, _)) => Some(ty),
            Operand::State(symbol, _)
                if let SymbolKind::Object(ty) = self.domain().symbol(symbol).kind =>
            {
                Some(ty)
            }
            _ => None,
        }
    }

    /// To rustc, two aliases of one Rust type are the same.
    fn require_type(&self, operand: &Operand, wanted: TypeId) {
        let object = match operand {
            _ if self.type_of(operand).is_none_or(|ty| ty == wanted) => return,
            Operand::State(symbol, _) => self.domain().symbol(*symbol).name.clone(),
            _ => crate::model::Host::object_name(&self.objects, self.id(operand)),
        };
        self.fail(ProblemError::UnknownObject {
            type_name: self.objects.type_name(wanted),
            object,
        });
    }

    pub(super) fn equal(&self, left: Operand, right: Operand) -> Condition {
        match self.type_of(&left) {
            Some(ty) => self.require_type(&right, ty),
            None if matches!(left, Operand::Object(_)) => {}
            None => {
                return compared(
                    Comparison::Equal,
                    self.as_number(left),
                    self.as_number(right),
                );
            }
        }
        let mut reads = Reads::within(0);
        match (self.side(left, &mut reads), self.side(right, &mut reads)) {
            (Side::Term(left), Side::Term(right)) => truth(left == right),
            (left, right) => reads.same(left, right, self.domain()),
        }
    }

    pub fn number(&self, number: impl Amount) -> Number {
        self.as_number(number.amount())
    }

    fn as_number(&self, number: Operand) -> Number {
        if let Operand::Number(number) = number {
            return *number;
        }
        let mut reads = Reads::within(0);
        let atom = self.atom(number, &mut reads);
        reads.number(Number::State(atom))
    }

    #[inline(never)]
    pub fn compare(
        &self,
        comparison: Comparison,
        left: impl Amount,
        right: impl Amount,
    ) -> Condition {
        compared(comparison, self.number(left), self.number(right))
    }

    #[inline(never)]
    pub fn arithmetic(
        &self,
        operation: Arithmetic,
        left: impl Amount,
        right: impl Amount,
    ) -> Mention<ANumber> {
        match (self.number(left), self.number(right)) {
            (Number::Constant(left), Number::Constant(right))
                if let Ok(value) = operation.apply(left, right) =>
            {
                Number::Constant(value)
            }
            (left, right) => Number::Binary(operation, left.into(), right.into()),
        }
        .into()
    }

    pub fn abs(&self, number: impl Amount) -> Mention<ANumber> {
        Number::Abs(self.number(number).into()).into()
    }
}

fn into_state(operand: Operand) -> (SymbolId, Vec<Operand>) {
    let Operand::State(symbol, args) = operand else {
        unreachable!("only state has the type of state")
    };
    (symbol, args)
}

fn compared(comparison: Comparison, left: Number, right: Number) -> Condition {
    match (left, right) {
        (Number::Constant(left), Number::Constant(right)) => truth(comparison.holds(left, right)),
        (left, right) => Condition::Compare(comparison, left.into(), right.into()),
    }
}

/// One entry of `objects`.
pub struct List<T: 'static, I>(&'static ObjectType<T>, I);

impl<T> ObjectType<T> {
    pub fn list<I: IntoIterator>(&'static self, objects: I) -> List<T, I> {
        List(self, objects)
    }
}

/// Method lookup tries this `fill` first, which is what gives an empty list its type.
impl<T, I: IntoIterator<Item = T>> List<T, I> {
    pub fn fill(self, builder: &mut Builder) {
        Fill::fill(self, builder);
    }
}

pub trait Fill<T, Item> {
    fn fill(self, builder: &mut Builder)
    where
        Item: IntoObject<T>;
}

impl<T, I: IntoIterator> Fill<T, I::Item> for List<T, I> {
    fn fill(self, builder: &mut Builder)
    where
        I::Item: IntoObject<T>,
    {
        builder.list(
            &mut self
                .1
                .into_iter()
                .map(|object| self.0.hold(object.into_object())),
        );
    }
}

/// Clones an argument. Unlike a function, a method keeps rustc from coercing it first.
pub struct Lent<'a, T>(pub &'a T);

impl<T> Lent<'_, T> {
    #[inline]
    pub fn copy(self) -> T
    where
        T: Clone,
    {
        self.0.clone()
    }
}

/// Runs one part of a long function, which is thus compiled by itself.
#[inline(never)]
pub fn apart<T>(part: impl FnOnce() -> T) -> T {
    part()
}

pub fn integers(first: i64, count: u32) -> impl Iterator<Item = i64> {
    (0..count).map(move |offset| first + i64::from(offset))
}
