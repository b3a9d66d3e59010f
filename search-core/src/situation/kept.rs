//! Buffers and tables that outlive a run.

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Locks data that no panic can leave half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Values of any type, kept for the runs towards one goal.
#[derive(Debug, Default)]
pub(crate) struct Kept {
    spares: Mutex<Vec<Box<dyn Any + Send>>>,
    shared: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
}

impl Kept {
    /// Takes a spare value for one user alone.
    #[inline]
    pub fn take<T: Any>(&self) -> Option<Box<T>> {
        let mut spares = lock(&self.spares);
        let at = spares.iter().rposition(|spare| (**spare).is::<T>())?;
        spares.swap_remove(at).downcast().ok()
    }

    #[inline]
    pub fn give_back<T: Any + Send>(&self, spare: Box<T>) {
        lock(&self.spares).push(spare);
    }

    /// The one shared value of this type, if there is one.
    pub fn shared<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        let shared = lock(&self.shared);
        Arc::clone(shared.iter().find(|value| (***value).is::<T>())?)
            .downcast()
            .ok()
    }

    /// Sets the shared value of this type.
    pub fn share<T: Any + Send + Sync>(&self, value: Arc<T>) {
        let mut shared = lock(&self.shared);
        shared.retain(|value| !(**value).is::<T>());
        shared.push(value);
    }
}
