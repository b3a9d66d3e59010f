//! Six game agents. They use only what every peer can say: facts, lower bounds on numbers, and
//! fixed changes and costs.

use search_core::prelude::*;

ops! {
    pub mod soldier {
        state {
            armed; loaded; has_ammo; has_grenade; enemy_seen; enemy_near; enemy_lined_up; enemy_dead;
            in_cover; has_medkit; healthy; door_open; reported;
        }
        op scout() { pre: !enemy_seen; add: enemy_seen; del: in_cover; cost: 3; }
        op open_door() { pre: !door_open; add: door_open; }
        op fetch_gun() { pre: door_open, !armed; add: armed; del: in_cover; cost: 2; }
        op fetch_ammo() { pre: door_open; add: has_ammo; del: in_cover; cost: 2; }
        op fetch_grenade() { pre: door_open; add: has_grenade; del: in_cover; cost: 5; }
        op fetch_medkit() { add: has_medkit; del: in_cover; cost: 3; }
        op reload() { pre: armed, has_ammo; add: loaded; del: has_ammo; }
        op approach() { pre: enemy_seen; add: enemy_near; del: in_cover; cost: 2; }
        op aim() { pre: enemy_seen, loaded; add: enemy_lined_up; }
        op shoot() { pre: enemy_lined_up, loaded; add: enemy_dead; del: loaded, enemy_lined_up; }
        op throw_grenade() { pre: has_grenade, enemy_seen, in_cover; add: enemy_dead; del: has_grenade; cost: 2; }
        op brawl() { pre: enemy_near, healthy; add: enemy_dead; del: healthy; cost: 4; }
        op take_cover() { pre: !enemy_near; add: in_cover; del: enemy_lined_up; }
        op retreat() { pre: enemy_near; del: enemy_near; cost: 2; }
        op heal() { pre: has_medkit, in_cover; add: healthy; del: has_medkit; cost: 2; }
        op report() { pre: enemy_dead, in_cover; add: reported; }
    }

}

problem! { pub struct Soldier for soldier { init: healthy; goal: reported, healthy; } }

ops! {
    pub mod cook {
        state { water; boiling; pasta; tomatoes; chopped; sauce; clean_pan; plated; table_set; served; }
        op fill_pot() { add: water; }
        op boil() { pre: water; add: boiling; cost: 3; }
        op cook_pasta() { pre: boiling; add: pasta; del: water, boiling; cost: 4; }
        op pick_tomatoes() { add: tomatoes; cost: 2; }
        op chop() { pre: tomatoes; add: chopped; del: tomatoes; }
        op simmer() { pre: chopped, clean_pan; add: sauce; del: chopped, clean_pan; cost: 2; }
        op buy_sauce() { add: sauce; cost: 7; }
        op wash_pan() { pre: water; add: clean_pan; del: water, boiling; }
        op plate() { pre: pasta, sauce; add: plated; del: pasta, sauce; }
        op set_table() { add: table_set; }
        op serve() { pre: plated, table_set; add: served; del: plated, table_set; }
    }
}

problem! { pub struct Cook for cook { init: clean_pan; goal: served, clean_pan; } }

ops! {
    pub mod thief {
        enum Room { Street, Yard, Hall, Study, Cellar, Vault }
        state {
            at(Room); passage(Room, Room); unlocked(Room);
            has_key; has_code; has_crowbar; alarm_on; guard_asleep; has_wine; has_jewel;
        }
        op sneak(from: Room, to: Room) {
            pre: at(from), passage(from, to), unlocked(to);
            add: at(to);
            del: at(from);
        }
        op pick_lock(from: Room, to: Room) {
            pre: at(from), passage(from, to), !unlocked(to), !alarm_on;
            add: unlocked(to);
            cost: 4;
        }
        op use_key(from: Room, to: Room) {
            pre: at(from), passage(from, to), !unlocked(to), has_key;
            add: unlocked(to);
        }
        op take_crowbar() { pre: at(Yard); add: has_crowbar; }
        op cut_alarm() { pre: at(Yard), has_crowbar; del: alarm_on; cost: 3; }
        op take_wine() { pre: at(Cellar); add: has_wine; }
        op treat_guard() { pre: at(Hall), has_wine; add: guard_asleep; del: has_wine; cost: 2; }
        op lift_key() { pre: at(Hall), guard_asleep; add: has_key; }
        op read_code() { pre: at(Study); add: has_code; cost: 2; }
        op open_safe() { pre: at(Vault), has_code, !alarm_on; add: has_jewel; }
        op force_safe() { pre: at(Vault), has_crowbar, guard_asleep; add: has_jewel, alarm_on; cost: 5; }
    }
}

problem! {
    pub struct Thief for thief {
        init: at(Street), unlocked(Street), unlocked(Yard), alarm_on,
              for (a, b) in [(Street, Yard), (Yard, Hall), (Yard, Cellar), (Hall, Study), (Hall, Cellar), (Study, Vault)] {
                  passage(a, b), passage(b, a)
              };
        goal: has_jewel, at(Street);
    }
}

ops! {
    pub mod porter {
        enum Room { Dock, Store, Lab, Ward, Office }
        enum Item { Linen, Sample, Mail }
        state { at(Room); corridor(Room, Room); lies(Item, Room); carries(Item); charged; logged; }
        op roll(from: Room, to: Room) {
            pre: at(from), corridor(from, to);
            add: at(to);
            del: at(from);
            cost: 3;
        }
        op load(item: Item, room: Room) {
            pre: at(room), lies(item, room);
            add: carries(item);
            del: lies(item, room), logged;
        }
        op unload(item: Item, room: Room) {
            pre: at(room), carries(item);
            add: lies(item, room);
            del: carries(item), charged;
        }
        op charge() { pre: at(Dock); add: charged; cost: 2; }
        op log() { pre: at(Office); add: logged; }
    }
}

problem! {
    pub struct Porter for porter {
        init: at(Dock), lies(Linen, Store), lies(Sample, Ward), lies(Mail, Dock),
              for (a, b) in [(Dock, Store), (Store, Lab), (Lab, Ward), (Ward, Office), (Office, Dock), (Store, Ward)] {
                  corridor(a, b), corridor(b, a)
              };
        goal: lies(Linen, Ward), lies(Sample, Lab), lies(Mail, Office), charged;
    }
}

ops! {
    pub mod settler {
        state { axe; pick; hut; fire; fed; wood: i64; stone: i64; meat: i64; }
        op gather_sticks() { set: wood += 1; cost: 2; }
        op fell_tree() { pre: axe; set: wood += 4; cost: 3; }
        op gather_stones() { set: stone += 1; cost: 3; }
        op quarry() { pre: pick; set: stone += 3; cost: 3; }
        op make_axe() { pre: !axe, wood >= 1, stone >= 1; add: axe; set: wood -= 1, stone -= 1; }
        op make_pick() { pre: !pick, wood >= 2; add: pick; set: wood -= 2; cost: 2; }
        op hunt() { pre: axe; set: meat += 2; cost: 4; }
        op trap() { pre: wood >= 1; set: meat += 1, wood -= 1; cost: 2; }
        op light_fire() { pre: !fire, wood >= 2; add: fire; set: wood -= 2; }
        op roast() { pre: fire, meat >= 1; add: fed; set: meat -= 1; }
        op build_hut() { pre: !hut, wood >= 5, stone >= 3; add: hut; set: wood -= 5, stone -= 3; cost: 4; }
    }
}

problem! { pub struct Settler for settler { init: wood = 0, stone = 0, meat = 0; goal: hut, fed; } }

ops! {
    pub mod herbalist {
        enum Place { Hut, Meadow, River, Market }
        state { at(Place); path(Place, Place); sickle; licence; herbs: i64; water: i64; potions: i64; gold: i64; }
        op walk(from: Place, to: Place) { pre: at(from), path(from, to); add: at(to); del: at(from); cost: 2; }
        op pluck() { pre: at(Meadow); set: herbs += 1; cost: 2; }
        op reap() { pre: at(Meadow), sickle; set: herbs += 3; cost: 2; }
        op draw_water() { pre: at(River); set: water += 2; }
        op brew() { pre: at(Hut), herbs >= 2, water >= 1; set: potions += 1, herbs -= 2, water -= 1; cost: 2; }
        op sell_herbs() { pre: at(Market), herbs >= 1; set: gold += 2, herbs -= 1; }
        op sell_potion() { pre: at(Market), licence, potions >= 1; set: gold += 12, potions -= 1; }
        op buy_sickle() { pre: at(Market), !sickle, gold >= 4; add: sickle; set: gold -= 4; }
        op buy_licence() { pre: at(Market), !licence, gold >= 2; add: licence; set: gold -= 2; }
    }
}

problem! {
    pub struct Herbalist for herbalist {
        init: at(Hut), herbs = 0, water = 0, potions = 0, gold = 3,
              for (a, b) in [(Hut, Meadow), (Hut, River), (Meadow, River), (Hut, Market)] { path(a, b), path(b, a) };
        goal: gold >= 14, at(Hut);
    }
}
