//! The Rust types of a file: one for each declared type, and then one for each `either`.

use std::collections::BTreeSet;

use search_model::pddl::DomainFile;

/// The position of `object`.
const ROOT: usize = 0;

pub struct Kinds {
    /// The declared types that each one joins.
    pub unions: Vec<Vec<usize>>,
    /// For each, those that have all its objects, itself included.
    pub supertypes: Vec<Vec<usize>>,
    /// The one that stands for each of the model's types.
    pub modelled: Vec<usize>,
}

impl Kinds {
    pub fn of(file: &DomainFile) -> Self {
        let mut unions: Vec<_> = (0..file.hierarchy.len()).map(|ty| vec![ty]).collect();
        let position = |union: &Vec<usize>| match union[..] {
            [only] => only,
            _ => {
                unions.push(union.clone());
                unions.len() - 1
            }
        };
        let modelled = file.unions.iter().map(position).collect();
        let ancestors: Vec<_> = (0..file.hierarchy.len())
            .map(|ty| ancestors(file, ty))
            .collect();
        let is_within = |inner: &[usize], outer: &[usize]| {
            (inner.iter()).all(|&ty| outer.iter().any(|wider| ancestors[ty].contains(wider)))
        };
        let supertypes = unions.iter().map(|inner| {
            (0..unions.len())
                .filter(|&outer| is_within(inner, &unions[outer]))
                .collect()
        });
        Self {
            supertypes: supertypes.collect(),
            unions,
            modelled,
        }
    }
}

/// A declared type, and all above it.
fn ancestors(file: &DomainFile, ty: usize) -> BTreeSet<usize> {
    let (mut found, mut open) = (BTreeSet::new(), vec![ty, ROOT]);
    while let Some(next) = open.pop() {
        if found.insert(next) {
            open.extend(&file.hierarchy[next].parents);
        }
    }
    found
}
