from export.reporting import Curve, Exhibit, Section, line_plot, write_report


def test_a_report_holds_its_plots_and_leaves_users_text_as_text(tmp_path):
    table = Exhibit("rates", "Rates", ["Name", "Rate", "k"], [("<b>oak</b>", 93.026, 8), ("=1+1", -0.5, None)])
    plot = line_plot("sizes", "Sizes", ("k", "Rate"), {"OLA": Curve([1, 2], [50.0, 60.5], [1.0, 2.0])})
    sections = [Section("Results", ["Words."], [table, plot])]
    write_report(tmp_path / "report.html", "A & B", sections, "", tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "&lt;b&gt;oak" in page and "A &amp; B" in page and ">93.03<" in page and "data:image/png;base64," in page
    assert (tmp_path / "rates.csv").read_text("utf-8-sig") == "Name,Rate,k\n<b>oak</b>,93.026,8\n'=1+1,-0.5,\n"
    assert (tmp_path / "sizes.csv").read_text("utf-8-sig") == "Curve,k,Rate,Deviation\nOLA,1,50,1\nOLA,2,60.5,2\n"
