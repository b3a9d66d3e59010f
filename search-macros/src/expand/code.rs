//! The checked domain, with the names that generated code prints, as the string that is embedded.

use search_model::codec::Module;

use crate::check::resolved::Domain;
use crate::names::{plain, variant};

pub fn of(domain: &Domain) -> String {
    let mut module = Module {
        domain: domain.model.clone().into(),
        ..Module::default()
    };
    for ty in &domain.types {
        let first = module.variants.len() as u32;
        let names = ty.variants.iter().map(|variant| plain(&variant.name));
        module.variants.extend(names);
        module.variant_ids.push(first..module.variants.len() as u32);
    }
    for (id, symbol) in (0..).zip(&domain.symbols) {
        module.facts.push(variant(&symbol.syntax.name).to_string());
        module
            .defaults
            .extend(symbol.default.map(|value| (id, value)));
    }
    for operator in &domain.operators {
        module
            .actions
            .push(variant(&operator.syntax.name).to_string());
    }
    for task in &domain.tasks {
        module.tasks.push(variant(&task.syntax.name).to_string());
        module.method_variants.push(vec![0; task.methods.len()]);
    }
    for (it, id) in super::tasks::method_variants(domain).iter().zip(0..) {
        module.methods.push((it.name.to_string(), it.positions[0]));
        for &(task, method) in &it.positions {
            module.method_variants[task as usize][method as usize] = id;
        }
    }
    module.encode()
}
