//! Puts the sections together as a domain and a problem.

use super::requirements::{NUMERIC, Requirements};
use super::tree::{Sx, form, word};
use super::{Export, Writer, timed, total_cost};
use crate::Costs;
use crate::pddl::names::Namer;

impl Writer<'_> {
    pub(super) fn files(
        self,
        actions: Vec<Sx>,
        (htn, goal): (Option<Sx>, Sx),
        priced: bool,
        penalties: Vec<Sx>,
    ) -> Export {
        let mut vocabulary = self.vocabulary;
        vocabulary.add_state(&self.start.entries());
        let mut definitions = self.rules;
        definitions.extend(actions);
        definitions
            .iter()
            .for_each(|d| vocabulary.find_constants(d));
        if priced {
            vocabulary.functions.push(total_cost());
            vocabulary
                .init
                .push(form("=", [total_cost(), Sx::Integer(0)]));
        }
        if !vocabulary.functions.is_empty() {
            vocabulary.functions.push(word("- number"));
        }
        let (constants, objects) = vocabulary.objects();
        let section = |head, items: Vec<Sx>| (!items.is_empty()).then(|| form(head, items));
        let declarations = [
            section(":types", vocabulary.types()),
            section(":constants", constants),
            section(":predicates", vocabulary.predicates),
            section(":functions", vocabulary.functions),
        ];
        let domain: Vec<_> = declarations
            .into_iter()
            .flatten()
            .chain(definitions)
            .collect();
        let domain_name = word(Namer::new().fresh("domain", &self.instance.domain.name));
        let terms: Vec<_> = priced
            .then(total_cost)
            .into_iter()
            .chain(penalties)
            .collect();
        let total = match terms.len() {
            0 | 1 => terms.into_iter().next(),
            _ => Some(form("+", terms)),
        };
        let mut metric = total.map(|total| match self.instance.domain.costs {
            Costs::Scaled(scale) => form("/", [total, Sx::Integer(scale)]),
            _ => total,
        });
        if self.literals.is_some() {
            metric = Some(timed::metric(self.instance, metric));
        }
        let problem = [
            Some(form(":domain", [domain_name.clone()])),
            section(":objects", objects),
            htn,
            Some(form(":init", vocabulary.init)),
            Some(form(":goal", [goal])),
            metric.map(|metric| form(":metric", [word("minimize"), metric])),
        ];
        let problem: Vec<_> = problem.into_iter().flatten().collect();

        let mut needs = Requirements::default();
        domain
            .iter()
            .chain(&problem)
            .for_each(|s| needs.of_section(s));
        if self.has_changing_cost || self.instance.domain.costs != Costs::Whole {
            needs.need(NUMERIC);
        }
        // That requirement allows no other metric than `total-cost`.
        if self.literals.is_some() && needs.0.remove(":action-costs") && priced {
            needs.need(NUMERIC);
        }
        let is_numeric = needs.0.contains(NUMERIC);
        let needs = form(
            ":requirements",
            [":strips"].into_iter().chain(needs.0).map(word),
        );
        let problem_name = word(Namer::new().fresh("problem", &self.instance.name));
        let domain = [form("domain", [domain_name]), needs]
            .into_iter()
            .chain(domain);
        let problem = [form("problem", [problem_name])].into_iter().chain(problem);
        Export {
            domain: form("define", domain).layout(),
            problem: form("define", problem).layout(),
            is_numeric,
        }
    }
}
