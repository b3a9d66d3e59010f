//! The manual: a tutorial, the language reference and a guide to each part of the library.
//!
//! Start with the [tutorial](tutorial/index.html). The [glossary](glossary/index.html) defines the
//! planning terms. These modules exist only in the documentation, and hold no code.
//!
//! The pages are the files in the package's `docs` folder. Documentation that is built for Windows
//! leaves them out.

/// Makes a module of each page in `docs`, and appends the pictures that are listed after its name.
macro_rules! pages {
    ($($page:ident $([$($picture:literal),+])?,)+) => {$(
        // `docs` is a symbolic link, which a checkout on Windows may hold as a plain file. Reading
        // through it would then fail `cargo doc` for every crate that depends on this one.
        #[cfg(not(windows))]
        #[doc = include_str!(concat!("../docs/", stringify!($page), ".md"))]
        $($(#[doc = concat!(
            "\n<div data-picture=\"", $picture, "\" style=\"overflow-x: auto\">\n",
            include_str!(concat!("../docs/", $picture)),
            "</div>\n",
        )])+)?
        #[doc = adapt_to_rustdoc!()]
        pub mod $page {}
    )+};
}

/// The pages name each other and their pictures by file, and rustdoc publishes no such files. This
/// script points the links at the modules, and moves the pictures up from the end of the page.
macro_rules! adapt_to_rustdoc {
    () => {
        r#"
<script>
for (const link of document.querySelectorAll(".docblock a[href]")) {
    const target = link.getAttribute("href");
    const page = /^(\w+)\.md(#.*)?$/.exec(target);
    if (page) {
        link.setAttribute("href", `../${page[1]}/index.html${page[2] ?? ""}`);
    } else if (/^\.\.\/.*\.md(#.*)?$/.test(target)) {
        link.replaceWith(...link.childNodes, ` (${target.slice(3)} in the repository)`);
    }
}
for (const picture of document.querySelectorAll("[data-picture]")) {
    const image = document.querySelector(`.docblock img[src="${picture.dataset.picture}"]`);
    if (image) {
        picture.setAttribute("role", "img");
        picture.setAttribute("aria-label", image.alt);
        image.replaceWith(picture);
    }
}
</script>"#
    };
}

pages! {
    tutorial,
    language,
    replanning,
    optimal ["optimal.svg"],
    fast ["fast.svg"],
    alternatives,
    resources,
    time,
    wishes,
    tasks,
    bevy,
    limits,
    strategies,
    pddl,
    import,
    command,
    explorer,
    pictures ["numbers.svg", "river.svg", "tea.svg", "workshop.svg"],
    patterns,
    glossary,
    bibliography,
    architecture,
}
