//! Turns Ctrl-C into a cancellation, for a while.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use signal_hook::consts::SIGINT;
use signal_hook::{SigId, flag, low_level};

use crate::Cancel;
use crate::situation::lock;

/// Whether Ctrl-C ends the program. A signal's handler belongs to the whole process and cannot be
/// taken out again, so one that does the usual thing stays behind, switched by this.
static IS_FATAL: Mutex<Option<Arc<AtomicBool>>> = Mutex::new(None);

/// While it lives, a first Ctrl-C does not end the program.
pub(super) struct Catch {
    is_fatal: Arc<AtomicBool>,
    was_fatal: bool,
    actions: Vec<SigId>,
}

impl Catch {
    pub fn new() -> io::Result<Self> {
        let is_fatal = match &mut *lock(&IS_FATAL) {
            Some(is_fatal) => Arc::clone(is_fatal),
            unset => {
                let is_fatal = Arc::new(AtomicBool::new(true));
                flag::register_conditional_default(SIGINT, Arc::clone(&is_fatal))?;
                Arc::clone(unset.insert(is_fatal))
            }
        };
        Ok(Self {
            was_fatal: is_fatal.swap(false, Ordering::SeqCst),
            is_fatal,
            actions: Vec::new(),
        })
    }

    /// Makes Ctrl-C cancel `token`, or end the program if it has been cancelled already.
    pub fn cancel(&mut self, token: &Cancel) -> io::Result<()> {
        // Actions run in the order of their registration.
        for register in [flag::register_conditional_default, flag::register] {
            self.actions.push(register(SIGINT, token.flag())?);
        }
        Ok(())
    }
}

impl Drop for Catch {
    fn drop(&mut self) {
        for &action in &self.actions {
            low_level::unregister(action);
        }
        self.is_fatal.store(self.was_fatal, Ordering::SeqCst);
    }
}
