//! The program's own values, which a problem holds for its domain's Rust blocks.

use std::any::Any;
use std::marker::PhantomData;
use std::sync::Arc;

/// What a problem may supply for a `given` of type `T`.
#[diagnostic::on_unimplemented(
    message = "expected `{T}` for this `given`, but this is `{Self}`",
    label = "expected `{T}`, `Arc<{T}>` or `&Arc<{T}>`",
    note = "the problem outlives the call of `new`, so it cannot borrow; share a large value in an `Arc`"
)]
pub trait IntoGiven<T: ?Sized> {
    fn into_given(self) -> Arc<T>;
}

#[diagnostic::do_not_recommend]
impl<T> IntoGiven<T> for T {
    fn into_given(self) -> Arc<T> {
        Arc::new(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> IntoGiven<T> for Arc<T> {
    fn into_given(self) -> Arc<T> {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> IntoGiven<T> for &Arc<T> {
    fn into_given(self) -> Arc<T> {
        Arc::clone(self)
    }
}

/// One `given` of a domain.
pub struct GivenType<T: ?Sized> {
    position: usize,
    erase: fn(Arc<T>) -> Supplied,
    value: PhantomData<fn(&T)>,
}

/// An `Arc<T>`.
type Supplied = Box<dyn Any + Send + Sync>;

/// The one place that demands `Send` and `Sync`, so that a lack is one error.
pub const fn given<T: ?Sized + Send + Sync + 'static>(position: usize) -> GivenType<T> {
    GivenType {
        position,
        erase: |value| Box::new(value),
        value: PhantomData,
    }
}

/// The value of each `given`, in the order of their declarations.
#[derive(Default)]
pub(super) struct Givens(Vec<Option<Supplied>>);

impl Givens {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn supply<T: ?Sized>(&mut self, ty: &GivenType<T>, value: Arc<T>) {
        if self.0.len() <= ty.position {
            self.0.resize_with(ty.position + 1, || None);
        }
        self.0[ty.position] = Some((ty.erase)(value));
    }

    #[inline]
    pub fn get<T: ?Sized + 'static>(&self, ty: &GivenType<T>) -> &T {
        let value = self.0[ty.position].as_deref();
        let value: Option<&Arc<T>> = value.and_then(|value| value.downcast_ref());
        value.expect("`problem!` checks that every `given` is supplied")
    }
}
