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

    /// The one value of this type that all runs share.
    pub fn shared<T: Any + Send + Sync + Default>(&self) -> Arc<T> {
        let mut shared = lock(&self.shared);
        shared
            .iter()
            .find_map(|value| Arc::clone(value).downcast().ok())
            .unwrap_or_else(|| {
                let value = Arc::<T>::default();
                shared.push(value.clone());
                value
            })
    }
}
