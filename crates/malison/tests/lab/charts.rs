use malison::lab::{Case, Report, Target};

use super::*;

/// One chart of each type, all for a character whose name needs XML escaping.
fn render_charts(lab: &Lab, duration: &str) -> Vec<String> {
    let name = "<script>&\"";
    let setup = parse_setup(&format!(
        "characters = [{{ name = '{name}', game = 'rot' }}]\nsteps = [{{ do = 'advance', by = '{duration}' }}]"
    ));
    let (plan, case) = (setup.build_plan().unwrap(), Case { name: "</text>\u{1b}".into(), ..Case::default() });
    let charts = [
        lab.timeline(setup.rules(), &plan, 0.1).unwrap().to_chart(),
        lab.compare_characters(setup.rules(), &plan, &[]).unwrap().to_chart(),
        lab.compare_cases(&setup, &[case], &[parse_quantity("rot")]).unwrap().to_chart(),
        lab.sweep(&setup, &[setup.parse_axis("vigour=100").unwrap()], &parse_quantity("lost")).unwrap().to_chart(),
        lab.tune(&setup, "vigour", &parse_quantity("mutated"), Target::AtMost(0.5)).unwrap().to_chart(),
    ];
    charts.iter().flat_map(|chart| [chart.to_svg(), chart.to_svg_file()]).collect()
}

#[test]
fn svg_is_well_formed_and_has_only_shape_and_text_elements() {
    for svg in [
        render_charts(&create_exact_lab(), "3 hours"),
        render_charts(&create_simulated_lab(1), "3 hours"),
        render_charts(&create_exact_lab(), "0 hours"),
    ]
    .concat()
    {
        let document = roxmltree::Document::parse(&svg).unwrap();
        for element in document.descendants().filter(|node| node.is_element()) {
            assert!(["svg", "title", "desc", "text", "path", "circle"].contains(&element.tag_name().name()), "{svg}");
            assert!(!element.has_attribute("style"));
        }
        assert!(document.root_element().first_element_child().unwrap().text().unwrap().contains("<script>&\""));
        assert!(!svg.contains("NaN") && !svg.contains("inf"), "{svg}");
    }
}

#[test]
fn svg_description_includes_estimates_and_method() {
    assert!(
        render_charts(&create_exact_lab(), "2 hours")[2]
            .contains("19.0%. lost: &lt;script&gt;&amp;\", 1.0%. Exact.</desc>")
    );
    assert!(
        render_charts(&create_simulated_lab(100), "2 hours").iter().all(|svg| svg.contains("Simulated, 100 trials"))
    );
}
