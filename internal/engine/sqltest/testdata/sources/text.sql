-- Lines
INSERT OVERWRITE DIRECTORY '${tmp}/1' USING text SELECT 'a\r\nb\r\rc\n\n d;e';
CREATE OR REPLACE TEMP VIEW v USING text OPTIONS (path '${tmp}/1');
SELECT * FROM v;
--= value: string
--|  d;e |
--|  |
--|  |
--| a |
--| b |
--| c |
CREATE OR REPLACE TEMP VIEW v USING text OPTIONS (path '${tmp}/1', lineSep ';');
SELECT * FROM v;
--= value: string
--| a\r\nb\r\rc\n\n d |
--| e\n |
CREATE OR REPLACE TEMP VIEW v USING text OPTIONS (path '${tmp}/1', wholetext 'true');
SELECT * FROM v;
--= value: string
--| a\r\nb\r\rc\n\n d;e\n |
CREATE OR REPLACE TEMP VIEW v (a INT) USING text OPTIONS (path '${tmp}/1');
--! UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE
SELECT * FROM v;
--= value: string
--| a\r\nb\r\rc\n\n d;e\n |

-- NULL is an empty line
INSERT OVERWRITE DIRECTORY '${tmp}/2' USING text OPTIONS (compression 'snappy') SELECT * FROM VALUES ('a'), (NULL), ('é') AS t (s);
SELECT * FROM text.`${tmp}/2`;
--= value: string
--|  |
--| a |
--| é |
INSERT OVERWRITE DIRECTORY '${tmp}/no' USING text SELECT 1;
--! UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE
INSERT OVERWRITE DIRECTORY '${tmp}/no' USING text OPTIONS (compression 'rar') SELECT 'a';
--! CODEC_NOT_AVAILABLE.WITH_AVAILABLE_CODECS_SUGGESTION
