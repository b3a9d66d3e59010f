search_core::ops! {
    mod d {
        enum Tool { Axe }
        state { held: Option<Tool>; busy; }
        op take(tool: Tool) { pre: held == None; add: busy; set: held = Some(tool); }
    }
}

fn main() {}
