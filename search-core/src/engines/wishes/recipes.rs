//! For each wish, the steps that its relaxed plan takes, apart from those along roads.

use super::WishJob;
use super::relaxed::Relaxed;
use super::roads::Roads;
use super::valuation::WishId;
use crate::analysis::relaxation::NONE;
use crate::heuristics::Heuristic;
use crate::heuristics::ff::Ff;
use crate::heuristics::prices::Prices;
use crate::task::OpId;

/// A wish keeps its latest recipes, up to this many.
const MOST_RECIPES: usize = 4;
/// A longer recipe would hardly work as it is.
const MOST_STEPS: usize = 64;

pub(super) struct Recipes<'a> {
    relaxed: &'a Relaxed<'a>,
    ff: Ff<'a>,
    recipes: Vec<Vec<Vec<OpId>>>,
    /// For each proposition, the last recipe that looked at it.
    seen: Vec<u64>,
    count: u64,
}

impl<'a> Recipes<'a> {
    pub async fn new(it: WishJob<'a>, relaxed: &'a Relaxed<'a>) -> Self {
        Self {
            relaxed,
            ff: Ff::new(it.job, &relaxed.graph, &[], Prices::by_cost(it.job.task)).await,
            recipes: vec![Vec::new(); it.wishes.len()],
            seen: vec![0; relaxed.graph.relaxed.props],
            count: 0,
        }
    }

    pub fn of(&self, wish: WishId) -> &[Vec<OpId>] {
        &self.recipes[wish as usize]
    }

    /// Notes a recipe from this state for each wish that can be reached.
    pub async fn learn(&mut self, it: WishJob<'_>, roads: &Roads<'_>, state: &[u64]) {
        let (job, graph) = (it.job, &self.relaxed.graph.relaxed);
        self.ff.explore(&job, state).await;
        for (recipes, &goal) in self.recipes.iter_mut().zip(&self.relaxed.props) {
            self.count += 1;
            // A proposition comes up twice: to ask for what it needs, and then to be made.
            let (mut recipe, mut open) = (Vec::new(), vec![(goal, false)]);
            while let Some((prop, is_ready)) = open.pop().filter(|_| recipe.len() <= MOST_STEPS) {
                job.pace.work(8).await;
                let Some((action, repeats)) = self.ff.supporter(prop) else {
                    continue;
                };
                let op = graph.ops[action as usize];
                if is_ready && op != NONE && !roads.is_passage(op) && !recipe.contains(&op) {
                    recipe.extend(std::iter::repeat_n(
                        op,
                        (repeats as usize).min(MOST_STEPS + 1),
                    ));
                } else if !is_ready
                    && std::mem::replace(&mut self.seen[prop as usize], self.count) != self.count
                {
                    open.push((prop, true));
                    open.extend(graph.pre[action].iter().map(|&need| (need, false)));
                }
            }
            if (1..=MOST_STEPS).contains(&recipe.len()) && !recipes.contains(&recipe) {
                recipes.truncate(MOST_RECIPES - 1);
                recipes.insert(0, recipe);
            }
        }
    }

    pub fn bytes(&self) -> usize {
        self.ff.bytes() + size_of_val(&*self.seen) + 256 * self.recipes.len()
    }
}
