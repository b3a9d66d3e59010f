//! Which operators and facts can be reached from the start, and can matter to the goal.
//!
//! These analyses are sound for every feature.

use super::{Starts, View};
use crate::pace::Pace;
use crate::task::{FactId, Lists, OpId, Read, Test, Write, watched};

/// Removes from `ops` those whose plain preconditions can never hold, and says which facts can.
/// Other conditions are taken to hold, and derived facts to have both values.
pub(super) async fn reachable(view: &View<'_>, ops: &mut [bool], pace: &Pace) -> Vec<bool> {
    let View { vars, ops: all, .. } = *view;
    if view.starts == Starts::Any {
        return vec![true; vars.facts.len()];
    }
    let consumers = all.pre.inverted_at(pace, vars.facts.len()).await;
    let mut unmet: Vec<u32> = all.pre.iter().map(|pre| pre.len() as u32).collect();
    let mut agenda: Vec<FactId> = vars.facts_in(view.start).collect();
    for var in vars.vars.iter().filter(|var| var.derived) {
        agenda.extend(var.facts());
    }
    for op in all.ids() {
        if ops[op as usize] && unmet[op as usize] == 0 {
            agenda.extend(all.possible_effects(op));
        }
    }
    let mut reached = vec![false; vars.facts.len()];
    while let Some(fact) = agenda.pop() {
        if std::mem::replace(&mut reached[fact as usize], true) {
            continue;
        }
        for &op in &consumers[fact] {
            unmet[op as usize] -= 1;
            if unmet[op as usize] == 0 && ops[op as usize] {
                let effects = all.possible_effects(op);
                agenda.extend(effects.filter(|&effect| !reached[effect as usize]));
            }
        }
        pace.work(4 + 3 * consumers[fact].len()).await;
    }
    ops.iter_mut()
        .zip(unmet)
        .for_each(|(live, unmet)| *live &= unmet == 0);
    reached
}

/// What can matter to the goal.
pub(super) struct Relevance {
    pub vars: Vec<bool>,
    pub words: Vec<bool>,
}

/// Removes from `ops` those that no cheapest plan needs.
pub(super) async fn relevant(view: &View<'_>, ops: &mut [bool], pace: &Pace) -> Relevance {
    let View { vars, ops: all, .. } = *view;
    // A cause is a fact or, numbered after those, a word.
    let first_word = vars.facts.len() as u32;
    let mut pairs = Vec::with_capacity(all.effects.items().len());
    for op in all.ids() {
        if ops[op as usize] {
            pairs.extend(all.causes(op, first_word).map(|cause| (cause, op)));
        }
        pace.work(8).await;
    }
    let makers: Lists<OpId> = Lists::grouped_at(pace, vars.facts.len() + view.words, &pairs).await;
    drop(pairs);
    let bodies = view.bodies();

    // Only a precondition or the goal wants one value of a variable. Whatever else reads it, such
    // as a constraint or the condition of a harmful effect, may be served by any.
    let want = |agenda: &mut Vec<u32>, read, one_way: bool| match read {
        Read::Needs(fact) if one_way => agenda.push(fact),
        Read::Needs(fact) | Read::Variable(fact) => agenda.extend(vars.var_of(fact).facts()),
        Read::Number(word) => agenda.push(first_word + word),
    };
    // Making a fact false may keep the part that it guards from failing.
    let need = |agenda: &mut Vec<u32>, test: &Test| {
        for part in test.conjuncts() {
            let one_way = !part.can_fail();
            part.for_each_read(&mut |read| want(agenda, read, one_way));
        }
    };
    let mut agenda = view.goal.facts.clone();
    need(&mut agenda, &view.goal.rest);
    for read in watched(view.violations, view.lasting).flatten() {
        want(&mut agenda, read, false);
    }
    if view.keeps_plans {
        let stated = vars.vars.iter().filter(|var| !var.derived);
        agenda.extend(stated.flat_map(|var| var.facts()));
        agenda.extend(first_word..makers.len() as u32);
    }

    let mut relevance = Relevance {
        vars: vec![false; vars.vars.len()],
        words: vec![false; view.words],
    };
    let (mut wanted, mut used) = (vec![false; makers.len()], vec![false; ops.len()]);
    let mut with_extras = Vec::new();
    loop {
        while let Some(cause) = agenda.pop() {
            if std::mem::replace(&mut wanted[cause as usize], true) {
                continue;
            }
            if let Some(word) = cause.checked_sub(first_word) {
                relevance.words[word as usize] = true;
            } else if let var = vars.var_id(cause) as usize
                && !std::mem::replace(&mut relevance.vars[var], true)
                && let Some(Some(body)) = bodies.get(vars.vars[var].first as usize + 1)
            {
                body.for_each_read(&mut |read| want(&mut agenda, read, false));
            }
            for &op in &makers[cause] {
                if std::mem::replace(&mut used[op as usize], true) {
                    continue;
                }
                agenda.extend(all.pre[op].iter().filter(|&&fact| !wanted[fact as usize]));
                if let Some(extra) = all.extra(op) {
                    need(&mut agenda, &extra.test);
                    if view.keeps_faults {
                        extra.for_each_outcome_read(&mut |read| want(&mut agenda, read, false));
                        agenda.extend(extra.writes().map(|write| write.cause(first_word)));
                    }
                    extra.cost.iter().for_each(|cost| {
                        cost.for_each_read(&mut |read| want(&mut agenda, read, false))
                    });
                    for when in &extra.whens {
                        with_extras.extend(when.writes.iter().map(|write| (when, write)));
                    }
                }
            }
            pace.work(4 + 6 * makers[cause].len()).await;
        }
        // A write matters, with its condition, once its target does.
        pace.work(with_extras.len()).await;
        with_extras.retain(|&(when, write)| {
            let matters = relevance.has_target_of(write, view);
            if matters {
                when.test
                    .for_each_read(&mut |read| want(&mut agenda, read, false));
                if let Write::Update(_, _, amount) = write {
                    amount.for_each_read(&mut |read| want(&mut agenda, read, false));
                }
            }
            !matters
        });
        if agenda.is_empty() {
            ops.copy_from_slice(&used);
            return relevance;
        }
    }
}

impl Relevance {
    pub fn has_target_of(&self, write: &Write, view: &View<'_>) -> bool {
        match *write {
            Write::Add(fact) | Write::Delete(fact) | Write::Assign(fact) => {
                self.vars[view.vars.var_id(fact) as usize]
            }
            Write::Update(word, ..) => self.words[word as usize],
        }
    }
}
