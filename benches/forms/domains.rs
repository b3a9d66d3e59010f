//! Three competition domains, written with the macros.

use search_core::prelude::*;

use crate::data::Data;

ops! {
    pub mod blocks {
        type Block = u32;

        state {
            on(Block, Block);
            on_table(Block);
            clear(Block);
            hand_empty;
            holding(Block);
        }

        op pick_up(block: Block) {
            pre: clear(block), on_table(block), hand_empty;
            add: holding(block);
            del: on_table(block), clear(block), hand_empty;
        }

        op put_down(block: Block) {
            pre: holding(block);
            add: clear(block), hand_empty, on_table(block);
            del: holding(block);
        }

        op stack(block: Block, to: Block) {
            pre: holding(block), clear(to);
            add: clear(block), hand_empty, on(block, to);
            del: holding(block), clear(to);
        }

        op unstack(block: Block, from: Block) {
            pre: on(block, from), clear(block), hand_empty;
            add: holding(block), clear(from);
            del: clear(block), hand_empty, on(block, from);
        }
    }
}

problem! {
    pub struct Blocks(data: &Data) for blocks {
        objects { Block: data.objects.iter().copied(); }
        init: for f in data.init.of("on") { on(f[0], f[1]) },
              for f in data.init.of("ontable") { on_table(f[0]) },
              for f in data.init.of("clear") { clear(f[0]) },
              hand_empty;
        goal: for f in data.goal.of("on") { on(f[0], f[1]) };
    }
}

ops! {
    pub mod satellite {
        type Craft = u32;
        type Direction = u32;
        type Instrument = u32;
        type Mode = u32;

        state {
            on_board(Instrument, Craft);
            supports(Instrument, Mode);
            pointing(Craft, Direction);
            power_available(Craft);
            power_on(Instrument);
            calibrated(Instrument);
            have_image(Direction, Mode);
            calibration_target(Instrument, Direction);
        }

        op turn(craft: Craft, to: Direction, from: Direction) {
            pre: pointing(craft, from);
            add: pointing(craft, to);
            del: pointing(craft, from);
        }

        op switch_on(instrument: Instrument, craft: Craft) {
            pre: on_board(instrument, craft), power_available(craft);
            add: power_on(instrument);
            del: calibrated(instrument), power_available(craft);
        }

        op switch_off(instrument: Instrument, craft: Craft) {
            pre: on_board(instrument, craft), power_on(instrument);
            add: power_available(craft);
            del: power_on(instrument);
        }

        op calibrate(craft: Craft, instrument: Instrument, at: Direction) {
            pre: on_board(instrument, craft), calibration_target(instrument, at),
                 pointing(craft, at), power_on(instrument);
            add: calibrated(instrument);
        }

        op take_image(craft: Craft, at: Direction, instrument: Instrument, mode: Mode) {
            pre: calibrated(instrument), on_board(instrument, craft), supports(instrument, mode),
                 power_on(instrument), pointing(craft, at);
            add: have_image(at, mode);
        }
    }
}

problem! {
    pub struct Satellite(data: &Data) for satellite {
        objects {
            Craft: data.init.objects("satellite");
            Direction: data.init.objects("direction");
            Instrument: data.init.objects("instrument");
            Mode: data.init.objects("mode");
        }
        init: for f in data.init.of("on_board") { on_board(f[0], f[1]) },
              for f in data.init.of("supports") { supports(f[0], f[1]) },
              for f in data.init.of("pointing") { pointing(f[0], f[1]) },
              for f in data.init.of("power_avail") { power_available(f[0]) },
              for f in data.init.of("calibration_target") { calibration_target(f[0], f[1]) };
        goal: for f in data.goal.of("pointing") { pointing(f[0], f[1]) },
              for f in data.goal.of("have_image") { have_image(f[0], f[1]) };
    }
}

ops! {
    pub mod depot {
        type Place = u32;
        type Truck = u32;
        type Hoist = u32;
        /// A pallet or a crate.
        type Surface = u32;

        state {
            truck_at(Truck, Place);
            hoist_at(Hoist, Place);
            at(Surface, Place);
            on(Surface, Surface);
            inside(Surface, Truck);
            lifting(Hoist, Surface);
            available(Hoist);
            clear(Surface);
        }

        op drive(truck: Truck, from: Place, to: Place) {
            pre: truck_at(truck, from);
            add: truck_at(truck, to);
            del: truck_at(truck, from);
        }

        op lift(hoist: Hoist, load: Surface, from: Surface, place: Place) {
            pre: hoist_at(hoist, place), available(hoist), at(load, place), on(load, from),
                 clear(load);
            add: lifting(hoist, load), clear(from);
            del: at(load, place), clear(load), available(hoist), on(load, from);
        }

        op lower(hoist: Hoist, load: Surface, to: Surface, place: Place) {
            pre: hoist_at(hoist, place), at(to, place), clear(to), lifting(hoist, load);
            add: available(hoist), at(load, place), clear(load), on(load, to);
            del: lifting(hoist, load), clear(to);
        }

        op stow(hoist: Hoist, load: Surface, truck: Truck, place: Place) {
            pre: hoist_at(hoist, place), truck_at(truck, place), lifting(hoist, load);
            add: inside(load, truck), available(hoist);
            del: lifting(hoist, load);
        }

        op unstow(hoist: Hoist, load: Surface, truck: Truck, place: Place) {
            pre: hoist_at(hoist, place), truck_at(truck, place), available(hoist),
                 inside(load, truck);
            add: lifting(hoist, load);
            del: inside(load, truck), available(hoist);
        }
    }
}

/// Each object of a kind, with its place at the start.
fn places(data: &Data, kind: &str) -> impl Iterator<Item = (u32, u32)> {
    let objects = data.init.objects(kind);
    let all = data.init.of("at").iter().map(|f| (f[0], f[1]));
    all.filter(move |(object, _)| objects.contains(object))
}

problem! {
    pub struct Depot(data: &Data) for depot {
        objects {
            Place: data.init.objects("place");
            Truck: data.init.objects("truck");
            Hoist: data.init.objects("hoist");
            Surface: data.init.objects("surface");
        }
        init: for (truck, place) in places(data, "truck") { truck_at(truck, place) },
              for (hoist, place) in places(data, "hoist") { hoist_at(hoist, place) },
              for (surface, place) in places(data, "surface") { at(surface, place) },
              for f in data.init.of("on") { on(f[0], f[1]) },
              for f in data.init.of("available") { available(f[0]) },
              for f in data.init.of("clear") { clear(f[0]) };
        goal: for f in data.goal.of("on") { on(f[0], f[1]) };
    }
}
