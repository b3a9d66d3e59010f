//! A domain for the cases that check a problem against another crate.

search_core::ops! {
    pub mod school {
        state {
            son_at_home; son_at_school; car_works; car_needs_battery; shop_knows_problem; shop_has_money;
            in_communication_with_shop; know_phone_number; have_phone_book; have_money;
        }
        op drive_son_to_school() { pre: son_at_home, car_works; add: son_at_school; del: son_at_home; }
        op shop_installs_battery() { pre: car_needs_battery, shop_knows_problem, shop_has_money; add: car_works; }
        op tell_shop_problem() { pre: in_communication_with_shop; add: shop_knows_problem; }
        op telephone_shop() { pre: know_phone_number; add: in_communication_with_shop; }
        op look_up_number() { pre: have_phone_book; add: know_phone_number; }
        op give_shop_money() { pre: have_money; add: shop_has_money; del: have_money; }
        op ask_phone_number() { pre: in_communication_with_shop; add: know_phone_number; }
    }
}
