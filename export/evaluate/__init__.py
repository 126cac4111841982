"""The evaluation report on a data set. The entry points are `report.make_report`, and then `page.write_page`.

`cases` judges a study's trials as a station would, and `rates` puts intervals on the results. Each other module turns
them into the report's sections on one topic. The tables call an augmented copy "altered".
"""
