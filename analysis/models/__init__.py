"""The statistics: data frames go in and come out."""
