//! Runs Rust blocks, each about once for its arguments.
//!
//! The first search of a problem only writes a [`Journal`], since most problems are never planned
//! for again. Any later one looks its calls up in the problem's record, which reads the journal.

use rustc_hash::FxHashMap;

use super::binder::Binder;
use super::steps::Run;
use super::{BLOCK_WORK, Declined, Outcome};
use crate::ground::{Journal, key_by};
use crate::model::RustCall;

/// Listing candidates takes about this many times the work of any other call.
const LISTING: usize = 4;

#[derive(Default)]
pub(super) struct Blocks {
    /// Whether the problem's record was empty when this search began.
    is_first: bool,
    journal: Journal,
    /// The results in the journal of the blocks with one argument or none, by block and argument.
    short: FxHashMap<(u32, Option<u32>), i64>,
    /// The candidates for the variables in scope.
    pub listed: Vec<u32>,
    found: Vec<u32>,
}

impl Blocks {
    pub fn reset(&mut self, is_first: bool) {
        self.is_first = is_first;
        self.journal.clear();
        self.short.clear();
        self.listed.clear();
    }

    pub fn bytes(&self) -> usize {
        self.journal.bytes() + size_of_val(&*self.listed) + 24 * self.short.capacity()
    }
}

impl Drop for Binder<'_> {
    fn drop(&mut self) {
        if let Some(calls) = self.calls.take() {
            self.record.close(calls);
        }
        self.record.file(&self.blocks.journal);
    }
}

impl Binder<'_> {
    /// What a block gives for the present bindings. It `is_new` if the search cannot have made this call before.
    #[inline]
    pub fn run_block(&mut self, call: &RustCall, is_new: bool) -> i64 {
        self.pace.charge(BLOCK_WORK);
        let (host, blocks, binding) = (&*self.instance.host, &mut *self.blocks, &*self.binding);
        let args = call.args.iter().map(|&slot| binding[slot as usize]);
        let mut run = || blocks.journal.result(call.block, args.clone(), host);
        match call.args[..] {
            _ if blocks.is_first && is_new => run(),
            [] | [_] if blocks.is_first => {
                let key = (call.block, args.clone().next());
                *blocks.short.entry(key).or_insert_with(run)
            }
            _ => {
                let key = key_by(call.block, &call.args, |slot| binding[slot as usize]);
                let calls = self.calls.get_or_insert_with(|| self.record.open());
                calls.result(&key, || host.call(call.block, &key[1..]))
            }
        }
    }

    /// The candidates that a block lists for the present bindings, as a run of [`Blocks::listed`].
    pub fn candidates(&mut self, call: &RustCall, is_new: bool) -> Outcome<Run> {
        let (_, inputs) = call.listing().ok_or(Declined)?;
        let key = key_by(call.block, inputs, |slot| self.binding[slot as usize]);
        self.pace.charge(LISTING * BLOCK_WORK);
        let (host, blocks) = (&*self.instance.host, &mut *self.blocks);
        let first = blocks.listed.len();
        if blocks.is_first && is_new {
            blocks.journal.list(&key, host, &mut blocks.found);
            blocks.listed.extend_from_slice(&blocks.found);
        } else {
            (blocks.listed).extend_from_slice(&self.record.candidates().of(&key, host));
        }
        Ok(Run::since(first, &blocks.listed))
    }
}
