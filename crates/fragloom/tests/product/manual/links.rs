//! Every link within the repository leads somewhere.

use super::page::Page;

#[test]
fn each_relative_link_reaches_its_file_and_heading() {
    let pages = Page::all();
    let resolves = |page: &Page, link: &str| {
        let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
        let target = if file.is_empty() { page.path() } else { page.path().with_file_name(file) };
        let Ok(target) = target.canonicalize() else { return false };
        anchor.is_empty() || pages.iter().any(|it| it.path() == target && it.anchors.iter().any(|own| own == anchor))
    };
    let links = pages.iter().flat_map(|page| page.links.iter().map(move |link| (page, link)));
    let broken = links.filter(|(page, link)| !link.contains("://") && !resolves(page, link));
    assert_eq!(Vec::from_iter(broken.map(|(page, link)| format!("{}: {link}", page.name))), [""; 0]);
}
