//! The memory of a search: its layers, the cost of each stop in each, and the arrivals that wait.

use super::landmarks::Landmarks;
use super::queue::Queue;
use super::resources::Rivals;
use super::states::States;
use super::steps::Run;

/// What a cell holds for a stop that has been expanded, and for one that has not been reached.
pub(super) const CLOSED: f64 = -1.0;
const UNREACHED: f64 = f64::INFINITY;

#[derive(Clone, Copy)]
pub(super) struct Layer {
    /// Its cells, which hold the cost of each stop. Most layers are never expanded, and get none.
    pub row: Run,
    /// The cell of the stop at which it was first reached, until there is a row.
    pub stop: u32,
    pub cost: f64,
    pub estimate: f64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Via {
    Start,
    Step(u32),
    Leg(u32),
    /// It is no arrival, but a reminder to look for longer legs from its parent's stop.
    Horizon,
}

#[derive(Clone, Copy)]
pub(super) struct Arrival {
    pub cost: f64,
    pub layer: u32,
    pub stop: u32,
    pub parent: u32,
    pub via: Via,
}

#[derive(Default)]
pub(super) struct Frontier {
    pub states: States,
    pub layers: Vec<Layer>,
    pub cells: Vec<f64>,
    pub arrivals: Vec<Arrival>,
    pub queue: Queue,
    pub landmarks: Landmarks,
    pub rivals: Rivals,
    pub here: Vec<u64>,
    pub next: Vec<u64>,
}

impl Frontier {
    pub fn bytes(&self) -> usize {
        self.states.bytes()
            + self.rivals.bytes()
            + size_of_val(&*self.layers)
            + size_of_val(&*self.cells)
            + size_of_val(&*self.arrivals)
            + self.queue.bytes()
    }

    #[inline(always)]
    pub fn enqueue(&mut self, arrival: Arrival, estimate: f64) {
        (self.queue).push(arrival.cost + estimate, self.arrivals.len() as u32);
        self.arrivals.push(arrival);
    }

    /// Arrives in a layer that is new.
    #[inline(always)]
    pub fn add_layer(&mut self, arrival: Arrival, estimate: f64) {
        let (row, Arrival { stop, cost, .. }) = (Run::default(), arrival);
        self.layers.push(Layer {
            row,
            stop,
            cost,
            estimate,
        });
        self.enqueue(arrival, estimate);
    }

    /// Arrives in one that is not, unless an earlier arrival was as good.
    #[inline(always)]
    pub fn reach(&mut self, arrival: Arrival) {
        match self.cell(arrival.layer, arrival.stop) {
            Some(best) if *best <= arrival.cost => return,
            Some(best) => *best = arrival.cost,
            None => {}
        }
        self.enqueue(arrival, self.layers[arrival.layer as usize].estimate);
    }

    /// The cost of a stop in a layer, if there is a cell for it.
    #[inline(always)]
    pub fn cell(&mut self, layer: u32, stop: u32) -> Option<&mut f64> {
        let layer = &mut self.layers[layer as usize];
        match layer.row {
            row if stop < row.end - row.start => Some(&mut self.cells[(row.start + stop) as usize]),
            _ => (layer.stop == stop).then_some(&mut layer.cost),
        }
    }

    /// Gives a layer a cell for each of these many stops, and gives the work of that.
    #[inline]
    pub fn make_row(&mut self, layer: u32, stops: usize) -> usize {
        let Layer {
            row, stop, cost, ..
        } = self.layers[layer as usize];
        let (old, first) = (row.ids().len(), self.cells.len());
        if old >= stops {
            return 0;
        }
        self.cells
            .extend_from_within(row.start as usize..row.end as usize);
        self.cells.resize(first + stops.max(2 * old), UNREACHED);
        if old == 0 {
            self.cells[first + stop as usize] = cost;
        }
        self.layers[layer as usize].row = Run::since(first, &self.cells);
        8 + stops / 2
    }
}
