#![deny(warnings)]

search_core::problem! {
    pub struct WithPhoneBook for search_ui_tests::school {
        init: son_at_home, car_needs_battery, have_money, have_phone_book;
        goal: son_at_school;
    }
}

search_core::problem! {
    pub struct Without for search_ui_tests::school {
        init: son_at_home, car_needs_battery, have_money;
        goal: shop_has_money, son_at_school;
    }
}

fn main() {}
