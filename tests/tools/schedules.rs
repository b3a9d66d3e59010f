//! Timed problems in the pictures and the explorer.

use roxmltree::Document;
use search_core::explorer::Explorer;
use search_core::picture;
use search_core::prelude::*;
use search_core::prompt::Reply;

ops! {
    mod kiln {
        type Pot = &'static str;
        state { hot; free; shaped(Pot); fired(Pot); }
        op shape(pot: Pot) { add: shaped(pot); duration: 2; }
        op fire(pot: Pot) { pre: shaped(pot); during: hot; uses: free; add: fired(pot); duration: 4; }
    }
}

problem! {
    struct Firing(pots: &[&'static str]) for kiln {
        objects { Pot: pots; }
        init: free, hot;
        events: at 10 { !hot };
        goal: all(pot: Pot) { fired(pot) };
    }
}

#[test]
fn bars_lie_at_their_times_and_names_stay_text() {
    let problem = Firing::new(&["<jug> & \u{1}", "</svg><script>"]).unwrap();
    let schedule = problem.schedule().unwrap();
    let svg = picture::gantt(&problem, &schedule).unwrap().svg();
    let document = Document::parse(&svg).unwrap();
    let bar = |number: usize| {
        let is_it = |text: &str| text.starts_with(&format!("{number}. "));
        let title = document
            .descendants()
            .find(|node| node.has_tag_name("title") && node.text().is_some_and(is_it));
        let (title, shape) = (
            title.unwrap(),
            title.unwrap().next_sibling_element().unwrap(),
        );
        let [x, width] =
            ["x", "width"].map(|name| shape.attribute(name).unwrap().parse::<f64>().unwrap());
        (title.text().unwrap(), x, width)
    };
    let (origin, unit) = (bar(1).1, bar(1).2 / 2.0);
    for (at, step) in schedule.steps().iter().enumerate() {
        let (title, x, width) = bar(at + 1);
        let times = [x - origin, x + width - origin].map(|x| (x / unit).round() as u64);
        assert_eq!(times, [step.start(), step.end()]);
        assert!(title.contains(&step.action().to_string()), "{title}");
        assert_eq!(
            title.ends_with("critical path"),
            schedule.critical_path().contains(&at)
        );
    }
    let page = picture::schedule_page(&problem, &schedule).unwrap();
    assert!(page.contains("4 steps, makespan 10") && !page.contains("<script"));
}

#[test]
fn an_empty_schedule_and_a_huge_one_are_drawn() {
    let problem = Firing::new(&["jug"]).unwrap();
    let chart = |count| {
        let steps = (0..count).map(|_| (kiln::Action::Shape { pot: "jug" }, 0, 2));
        let chart = picture::gantt(&problem, &Schedule::from_times(steps)).unwrap();
        Document::parse(&chart.svg()).unwrap();
        chart.caption().to_owned()
    };
    assert_eq!(chart(0), "0 steps, makespan 0.");
    assert!(chart(1000).ends_with("Left out: 700 steps."));
}

#[test]
fn the_explorer_schedules_and_refuses_single_steps() {
    let mut explorer = Explorer::new(&Firing::new(&["jug"]).unwrap());
    let mut answer = |line| match explorer.command(line, &Cancel::new()) {
        Ok(Reply::Say(text)) => Ok(text),
        other => Err(other.unwrap_err().to_string()),
    };
    let listing = "1. 0 to 2: shape(\"jug\")  [critical]\n2. 2 to 6: fire(\"jug\")  [critical]\n\
                   2 steps, makespan 6, cost 6 (optimal)";
    assert_eq!(
        [answer("plan"), answer("schedule")],
        [(); 2].map(|()| Ok(listing.to_owned()))
    );
    assert!(
        answer("explain")
            .unwrap()
            .contains("fire(\"jug\"), after step 1")
    );
    for line in ["actions", "do shape(jug)", "why fire(jug)", "next"] {
        assert!(
            answer(line)
                .unwrap_err()
                .contains("one at a time; use `schedule`"),
            "{line}"
        );
    }
    answer("set shaped(jug)").unwrap();
    assert!(
        answer("schedule fast")
            .unwrap()
            .contains("1 step, makespan 4")
    );
    answer("unset hot").unwrap();
    assert!(answer("plan").unwrap().starts_with("no plan exists"));
    let reason = answer("explain").unwrap();
    assert!(reason.contains("fired"), "{reason}");
}
