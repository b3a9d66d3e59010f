//! Job shops and projects, read from the field's files.

use search_core::prelude::*;

/// An activity's duration, those that must end before it, and what it needs of each resource.
type Activity = (i64, Vec<usize>, Vec<i64>);

ops! {
    pub mod shop {
        type Task = usize;
        type Machine = usize;
        state { done(Task); follows(Task, Task); runs_on(Task, Machine); free(Machine); length(Task): i64; }
        op run(t: Task, m: Machine) {
            pre: runs_on(t, m), !done(t), all(u: Task if follows(t, u)) { done(u) };
            uses: free(m);
            add: done(t);
            duration: length(t);
        }
    }
}

problem! {
    pub struct JobShop(jobs: &[Vec<(usize, i64)>]) for shop {
        objects { Task: 0..jobs.len() * jobs[0].len(); Machine: 0..jobs[0].len(); }
        init: for m in 0..jobs[0].len() { free(m) }
              for (t, task) in jobs.iter().flatten().enumerate() {
                  runs_on(t, task.0), length(t) = task.1, if t % jobs[0].len() > 0 { follows(t, t - 1) }
              };
        goal: all(t: Task) { done(t) };
    }
}

ops! {
    pub mod project {
        type Task = usize;
        enum Resource { A, B, C, D }
        state { done(Task); follows(Task, Task); length(Task): i64; needs(Task, Resource): i64; spare(Resource): i64; }
        op run(t: Task) {
            pre: !done(t), all(u: Task if follows(t, u)) { done(u) };
            uses: needs(t, A) of spare(A), needs(t, B) of spare(B), needs(t, C) of spare(C), needs(t, D) of spare(D);
            add: done(t);
            duration: length(t);
        }
    }
}

const RESOURCES: [project::Resource; 4] = {
    use project::Resource::{A, B, C, D};
    [A, B, C, D]
};

problem! {
    pub struct Project(tasks: &[Activity], capacities: &[i64]) for project {
        objects { Task: 0..tasks.len(); }
        init: for (r, capacity) in RESOURCES.into_iter().zip(capacities) { spare(r) = *capacity }
              for (t, task) in tasks.iter().enumerate() {
                  length(t) = task.0,
                  for u in &task.1 { follows(t, u) }
                  for (r, amount) in RESOURCES.into_iter().zip(&task.2) { needs(t, r) = *amount }
              };
        goal: all(t: Task) { done(t) };
    }
}

/// The lines that hold nothing but numbers.
fn rows(text: &str) -> Vec<Vec<i64>> {
    let row = |line: &str| {
        line.split_whitespace()
            .map(|word| word.parse().ok())
            .collect::<Option<Vec<_>>>()
    };
    text.lines()
        .filter_map(row)
        .filter(|row| !row.is_empty())
        .collect()
}

/// The OR-Library's format: the sizes, and then each job's machines and durations.
pub fn job_shop(text: &str) -> Result<JobShop, ProblemError> {
    let job = |row: &Vec<i64>| {
        row.chunks(2)
            .map(|pair| (pair[0] as usize, pair[1]))
            .collect()
    };
    JobShop::new(&rows(text)[1..].iter().map(job).collect::<Vec<_>>())
}

/// PSPLIB's format: a summary, each activity's successors, each one's needs, and the capacities.
pub fn project(text: &str) -> Result<Project, ProblemError> {
    let rows = rows(text);
    let (successors, needs) = rows[1..rows.len() - 1].split_at((rows.len() - 2) / 2);
    let before = |task: i64| {
        (0..successors.len()).filter(move |&other| successors[other][3..].contains(&task))
    };
    let tasks: Vec<_> = needs
        .iter()
        .map(|row| (row[2], before(row[0]).collect(), row[3..].to_vec()))
        .collect();
    Project::new(&tasks, &rows[rows.len() - 1])
}
