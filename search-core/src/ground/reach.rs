//! Finds the atoms and steps that can be reached if nothing is ever undone.
//!
//! Each new fact is joined with the earlier ones to find the bindings that it completes. A binding
//! whose whole condition fails for want of other facts waits for those.

use rustc_hash::FxHashSet;

use super::binder::{Binder, Context};
use super::halt::{Halt, TURN, keep};
use super::join::{Among, Join};
use super::knowledge::{Knowledge, Known, UNNUMBERED, with_value};
use super::query::{Query, Scope};
use super::tuples::{Key, TupleMap, key, object};
use super::{Meter, ProblemError, Request};
use crate::model::{Domain, Effect, Rule, SymbolKind};
use crate::task::{Lists, Test};

/// As many as a table of 64 buckets holds, so that a tiny problem never grows it.
const JOBS_AT_FIRST: usize = 56;

/// Completes `knowledge`, and gives the reachable steps, as operators with their arguments, sorted.
pub(super) async fn explore(
    knowledge: &mut Knowledge,
    strata: &[u32],
    binder: &mut Binder,
    request: &Request<'_>,
    meter: &Meter,
) -> Result<Lists<u32>, ProblemError> {
    let domain = std::sync::Arc::clone(&knowledge.instance.domain);
    let mut explorer = Explorer {
        domain: &domain,
        binder,
        meter,
        exact: true,
        steps_left: request.most_steps,
        jobs: TupleMap::with_capacity(JOBS_AT_FIRST),
        waiters: TupleMap::default(),
        waiting: FxHashSet::default(),
        found: Vec::new(),
    };
    let first_rule = domain.operators.len() as u32;
    let rule = |schema: u32| &domain.rules[(schema - first_rule) as usize];

    // Facts derived from unchanging ones come first, stratum by stratum, so that they are exact.
    let changing = domain.changing_symbols();
    let (mut moving, mut settled): (Vec<u32>, Vec<u32>) = (first_rule
        ..first_rule + domain.rules.len() as u32)
        .partition(|&schema| changing[rule(schema).symbol as usize]);
    let stratum = |&schema: &u32| strata[rule(schema).symbol as usize];
    settled.sort_by_key(stratum);
    for schemas in settled.chunk_by(|a, b| stratum(a) == stratum(b)) {
        let known_before = knowledge.known.len();
        explorer.saturate(knowledge, schemas).await?;
        explorer.confirm(knowledge, known_before).await?;
        for &schema in schemas {
            knowledge.symbols[rule(schema).symbol as usize].complete = true;
        }
    }
    explorer.exact = false;
    if !request.leniency.skips_operators {
        moving.extend(0..first_rule);
    }
    explorer.saturate(knowledge, &moving).await?;
    for info in &mut knowledge.symbols {
        info.complete = true;
    }
    Ok(explorer.steps().await)
}

/// A schema is an operator or, numbered after those, a rule. A job is a schema with arguments.
struct Explorer<'a> {
    domain: &'a Domain,
    binder: &'a mut Binder,
    meter: &'a Meter,
    /// A rule whose body is true now is true in every state.
    exact: bool,
    /// Whether each job's condition can hold.
    jobs: TupleMap<bool>,
    steps_left: usize,
    /// The facts that jobs wait for, and the jobs that wait for each.
    waiters: TupleMap<Vec<u32>>,
    waiting: FxHashSet<(u32, u32)>,
    /// The atoms found during a join, which cannot be recorded until it ends.
    found: Vec<(Key, Known)>,
}

impl<'a> Explorer<'a> {
    fn rule(&self, schema: u32) -> Option<&'a Rule> {
        let index = (schema as usize).checked_sub(self.domain.operators.len())?;
        Some(&self.domain.rules[index])
    }

    fn query(&self, knowledge: &Knowledge, schema: u32) -> Query {
        let (params, condition, scope) = match self.rule(schema) {
            Some(rule) => (&rule.params, &rule.body, Scope::Rule),
            None => {
                let operator = &self.domain.operators[schema as usize];
                (&operator.params, &operator.pre, Scope::Step)
            }
        };
        Query::new(knowledge, 0, params, (condition, true), scope)
    }

    async fn saturate(
        &mut self,
        knowledge: &mut Knowledge,
        schemas: &[u32],
    ) -> Result<(), ProblemError> {
        let meter = self.meter;
        let queries = schemas.iter().map(|&schema| self.query(knowledge, schema));
        let queries: Vec<Query> = queries.collect();
        let mut places = Vec::new();
        for (at, query) in queries.iter().enumerate() {
            for (alternative, patterns) in query.alternatives.iter().enumerate() {
                for (place, pattern) in patterns.iter().enumerate() {
                    places.push((pattern.symbol, (at, alternative, place)));
                }
            }
        }
        let triggers = Lists::grouped(knowledge.symbols.len(), places.iter().copied());

        while knowledge.index_next().is_some() {
            meter.pace.work(TURN).await;
        }
        for (&schema, query) in schemas.iter().zip(&queries) {
            self.join(knowledge, schema, query, Among::All(&[])).await?;
        }
        let mut retries = Vec::new();
        loop {
            while let Some(id) = knowledge.index_next() {
                meter.pace.work(TURN).await;
                let fact = Key::from_slice(&knowledge.atoms.lists[id]);
                if !knowledge.is_fact(&fact) {
                    continue;
                }
                for &(at, alternative, place) in &triggers[fact[0]] {
                    let among = Among::Through(alternative, place, &fact);
                    self.join(knowledge, schemas[at], &queries[at], among)
                        .await?;
                }
                if let Some(awaited) = self.waiters.keys.find(&fact) {
                    retries.append(&mut self.waiters.values[awaited as usize]);
                }
            }
            if retries.is_empty() {
                return Ok(());
            }
            meter.pace.sort_by(&mut retries, u32::cmp).await;
            retries.dedup();
            for id in retries.drain(..) {
                let job = Key::from_slice(&self.jobs.keys.lists[id]);
                let cx = Context { knowledge, meter };
                let outcome = (self.binder.tried.tick(meter)).and_then(|()| self.attempt(cx, &job));
                outcome.map_err(|halt| self.error(job[0], halt))?;
                self.record(knowledge).await;
                meter.pace.work(0).await;
            }
        }
    }

    /// A fact may have been found true before its rules could reach a part that has no value. Those
    /// from `first` on for which that is so get rules, which will report it.
    async fn confirm(
        &mut self,
        knowledge: &mut Knowledge,
        first: usize,
    ) -> Result<(), ProblemError> {
        let (meter, mut is_sure) = (self.meter, false);
        while !std::mem::replace(&mut is_sure, true) {
            for id in first..knowledge.known.len() {
                meter.pace.work(1).await;
                let fact = &knowledge.atoms.lists[id as u32];
                if knowledge.known[id] != Known::Constant(1)
                    || !knowledge.symbols[fact[0] as usize].fallible
                {
                    continue;
                }
                let body = self.binder.definition(Context { knowledge, meter }, fact)?;
                if body.cases().iter().find(|&case| *case != Test::FALSE) != Some(&Test::TRUE) {
                    (knowledge.known[id], is_sure) = (Known::Fact(UNNUMBERED), false);
                }
            }
        }
        Ok(())
    }

    /// Attempts the new jobs among a join's answers.
    async fn join(
        &mut self,
        knowledge: &mut Knowledge,
        schema: u32,
        query: &Query,
        among: Among<'_>,
    ) -> Result<(), ProblemError> {
        let meter = self.meter;
        let cx = Context { knowledge, meter };
        let mut join = Join::new(cx, query, &[], among);
        while (self.take_answers(cx, schema, &mut join)).map_err(|it| self.error(schema, it))? {
            meter.pace.pause().await;
            self.jobs.keys.make_room(&meter.pace).await;
        }
        drop(join);
        self.record(knowledge).await;
        Ok(())
    }

    /// Goes on with a join until a pause is due, and says whether it may have more answers.
    fn take_answers(&mut self, cx: Context, schema: u32, join: &mut Join) -> Result<bool, Halt> {
        while let Some(is_answer) = join.turn(&mut self.binder.tried)? {
            if is_answer
                && let job = key(schema, join.answer())
                && self.jobs.get(&job).is_none()
            {
                self.attempt(cx, &job)?;
            }
            if cx.meter.pace.is_due() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn record(&mut self, knowledge: &mut Knowledge) {
        let pace = &self.meter.pace;
        for (atom, known) in &self.found {
            knowledge.learn(atom, *known);
            knowledge.atoms.make_room(pace).await;
            pace.work(TURN).await;
        }
        self.found.clear();
        self.jobs.keys.make_room(pace).await;
    }

    fn error(&self, schema: u32, halt: Halt) -> ProblemError {
        match self.rule(schema) {
            Some(rule) => halt.within("the derived fact", &self.domain.symbol(rule.symbol).name),
            None => halt.within("the operator", &self.domain.operators[schema as usize].name),
        }
    }

    /// Fires a job if its condition can hold, and makes it wait for what might let it do more.
    fn attempt(&mut self, cx: Context, job: &[u32]) -> Result<(), Halt> {
        let (schema, args) = (job[0], &job[1..]);
        self.binder.bind(args);
        let fires = match self.rule(schema) {
            Some(rule) => self.derive(cx, rule, args)?,
            None => self.step(cx, schema)?,
        };
        if !fires && self.binder.misses.is_empty() {
            return Ok(());
        }
        let (id, fired) = self.jobs.entry(job, false);
        if fires && !std::mem::replace(fired, true) && self.rule(schema).is_none() {
            self.steps_left = self.steps_left.checked_sub(1).ok_or(Halt::TooManyKept)?;
        }
        for miss in &self.binder.misses {
            let (awaited, waiters) = self.waiters.entry(miss, Vec::new());
            if self.waiting.insert((awaited, id)) {
                waiters.push(id);
            }
        }
        let waits = 16 * self.waiting.len() + 64 * self.waiters.keys.len();
        let own = self.jobs.bytes() + waits + size_of_val(&*self.found);
        cx.meter.pace.set_bytes(cx.knowledge.bytes() + own);
        keep(self.jobs.keys.len())
    }

    fn derive(&mut self, cx: Context, rule: &Rule, args: &[u32]) -> Result<bool, Halt> {
        let known = match self.binder.test(cx, &rule.body, true)? {
            Test::Constant(false) => return Ok(false),
            Test::Constant(true) if self.exact => Known::Constant(1),
            _ => Known::Fact(UNNUMBERED),
        };
        self.binder.misses.clear();
        self.found.push((key(rule.symbol, args), known));
        Ok(true)
    }

    fn step(&mut self, cx: Context, operator: u32) -> Result<bool, Halt> {
        let operator = &self.domain.operators[operator as usize];
        if !self.binder.requirement(cx, &operator.pre)? {
            return Ok(false);
        }
        self.binder.misses.clear();
        let mut find = |atom: Key, known| {
            if cx.knowledge.atoms.find(&atom).is_none() {
                self.found.push((atom, known));
            }
        };
        let mut sink = |binder: &mut Binder, write: &Effect| {
            match write {
                Effect::Add(atom) => find(binder.key(atom), Known::Fact(UNNUMBERED)),
                Effect::Update(atom, ..) => {
                    find(binder.key(atom), Known::varying(SymbolKind::Number, false))
                }
                &Effect::Assign(ref atom, value) => {
                    let (atom, lacking) = (binder.key(atom), Some(UNNUMBERED));
                    let fact = with_value(&atom, object(value, &binder.binding));
                    find(atom, Known::Object { lacking });
                    find(fact, Known::Fact(UNNUMBERED));
                }
                Effect::Delete(_) | Effect::If(..) | Effect::For(..) => {}
            }
            Ok(())
        };
        self.binder.effects(cx, &operator.effects, &mut sink)?;
        Ok(true)
    }

    async fn steps(&self) -> Lists<u32> {
        let (jobs, pace) = (&self.jobs.keys.lists, &self.meter.pace);
        let is_step = |id: u32| self.jobs.values[id as usize] && self.rule(jobs[id][0]).is_none();
        let order = self.jobs.keys.sorted(is_step, pace).await;
        let mut steps = Lists::with_capacity(order.len(), jobs.items().len());
        for id in order {
            steps.push(jobs[id].iter().copied());
            pace.work(TURN).await;
        }
        steps
    }
}
