//! Finds the facts that only events change and that steps only need outright. They say when a step
//! can be taken and not whether, so they are left to scheduling (Gerevini and others, 2006).

use crate::model::{Atom, Condition, Event, Instance, SymbolKind, Timing, Value};

/// When in a step a condition is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Span {
    Start,
    /// At the start, and until the end.
    Plain,
    During,
    End,
}

#[derive(Clone, Debug)]
pub(crate) struct WindowLiteral {
    pub atom: Atom,
    pub truth: bool,
    pub span: Span,
}

pub(super) fn conditions(timing: &mut Timing) -> [(Span, &mut Condition); 4] {
    [
        (Span::Start, &mut timing.at_start.pre),
        (Span::Plain, &mut timing.pre),
        (Span::During, &mut timing.during),
        (Span::End, &mut timing.at_end.pre),
    ]
}

fn conjuncts(condition: &Condition) -> Vec<(&Condition, bool)> {
    let mut parts = Vec::new();
    condition.conjuncts(true, &mut parts);
    parts
}

/// For each symbol, whether its facts are windows.
pub(super) fn symbols(problem: &Instance, timings: &[Timing]) -> Vec<bool> {
    let domain = &*problem.domain;
    let (written, mut is_window) = (domain.written_symbols(), vec![false; domain.symbols.len()]);
    for (atom, _) in problem.events.iter().flat_map(|event| &event.writes) {
        let symbol = atom.symbol as usize;
        is_window[symbol] = !written[symbol] && domain.symbols[symbol].kind == SymbolKind::Fact;
    }
    let refuse = &mut |symbol, _| is_window[symbol as usize] = false;
    for (operator, timing) in domain.operators.iter().zip(timings) {
        for (_, condition) in conditions(&mut timing.clone()) {
            let others = conjuncts(condition)
                .into_iter()
                .filter(|part| !matches!(part.0, Condition::Fact(_)));
            others.for_each(|part| part.0.for_each_read(refuse));
        }
        operator
            .all_effects()
            .for_each(|effect| effect.for_each_read(refuse));
        timing.uses.pre.for_each_read(refuse);
        timing.duration.for_each_read(refuse);
        operator.cost.for_each_read(refuse);
    }
    let rules = domain.rules.iter().map(|rule| &rule.body);
    let nevers = domain.constraints.iter().map(|never| &never.body);
    let wishes = problem.wishes.iter().map(|wish| &wish.condition);
    rules
        .chain(nevers)
        .chain(wishes)
        .chain([&problem.goal])
        .for_each(|body| body.for_each_read(refuse));
    is_window
}

/// Makes each window that ever opens hold from the start, and gives what is left of the events.
pub(super) fn set_apart(instance: &mut Instance, is_window: &[bool]) -> Vec<Event> {
    let mut events = std::mem::take(&mut instance.events);
    for event in &mut events {
        let windows = event
            .writes
            .extract_if(.., |(atom, _)| is_window[atom.symbol as usize]);
        instance
            .init
            .extend(windows.filter(|write| write.1 == Value::Truth(true)));
    }
    events.retain(|event| !event.writes.is_empty());
    events
}

pub(super) fn take_from(timing: &mut Timing, is_window: &[bool]) -> Vec<WindowLiteral> {
    let mut literals = Vec::new();
    for (span, condition) in conditions(timing) {
        let (mut kept, known) = (Vec::new(), literals.len());
        for (part, truth) in conjuncts(condition) {
            match part {
                Condition::Fact(atom) if is_window[atom.symbol as usize] => {
                    let atom = atom.clone();
                    literals.push(WindowLiteral { atom, truth, span });
                }
                _ => kept.push(if truth { part.clone() } else { !part.clone() }),
            }
        }
        if literals.len() > known {
            *condition = Condition::And(kept);
        }
    }
    literals
}
