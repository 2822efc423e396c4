-- Each set of keys and types that a line has.
SELECT DISTINCT json_structure(json)
FROM read_json_objects($path, format = 'newline_delimited', compression = 'uncompressed',
                       maximum_object_size = {{ max_line }}, hive_partitioning = false)
