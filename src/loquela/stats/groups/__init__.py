"""Group differences in many measures at once. A row is a participant, a column a measure, and NaN is missing."""
