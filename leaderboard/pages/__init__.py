"""The HTML that the report and the site share."""
