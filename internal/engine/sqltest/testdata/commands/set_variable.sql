-- SET changes settings, and not variables.
DECLARE v1 = 1;
SET v1 = 5;
--! UNSUPPORTED_FEATURE.SET_VARIABLE_USING_SET
SET session.v1 = 5;
--! UNSUPPORTED_FEATURE.SET_VARIABLE_USING_SET
SET V1 = 5;
--! UNSUPPORTED_FEATURE.SET_VARIABLE_USING_SET
SET v1;
--= key: string | value: string
--| v1 | <undefined> |
SELECT v1;
--= v1: int
--| 1 |
