SELECT s, md5(s), sha(s), sha2(s, 224), left(sha2(s, 0), 9) AS a, left(sha2(s, 384), 9) AS b, left(sha2(s, 512), 9) AS c, sha2(s, 1), crc32(s), hash(s), xxhash64(s) FROM VALUES (''), ('é日本'), (NULL) t(s);
--= s: string | md5(s): string | sha(s): string | sha2(s, 224): string | a: string | b: string | c: string | sha2(s, 1): string | crc32(s): bigint | hash(s): int | xxhash64(s): bigint
--|  | d41d8cd98f00b204e9800998ecf8427e | da39a3ee5e6b4b0d3255bfef95601890afd80709 | d14a028c2a3a2bc9476102bb288234c415a2b01f828ea62ac5b3e42f | e3b0c4429 | 38b060a75 | cf83e1357 | NULL | 0 | 142593372 | -7444071767201028348 |
--| NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | 42 | 42 |
--| é日本 | 0e46a0c6283c93a2871fe3300ae1afb8 | e55eeff7fe0866f8fe443dc5f88b41202db7015d | 1925848727c4c487ea233bc5eebe9c06aebf688025ce3dfd64acfd20 | ef6706601 | df4a196c3 | 52d954e80 | NULL | 894264687 | 476632978 | 3471320912796264393 |
SELECT hash(1Y, 2L, -0.0D, 1.5F, 1.50, true, DATE'2020-01-01', array(1, NULL), struct('a')) AS murmur, xxhash64(1Y, 2L, -0.0D, 1.5F, 1.50, 12345678901234567890.5, true, array(1, NULL)) AS xx;
--= murmur: int | xx: bigint
--| -1120781904 | 5240151039549829972 |
SELECT hex(aes_encrypt(s, k, 'ECB')) AS ecb, hex(aes_encrypt(s, k, 'cbc', 'PKCS', k)) AS cbc, hex(aes_encrypt(s, k, 'GCM', 'DEFAULT', '123456789012', 'aad')) AS gcm FROM VALUES (''), ('exactly 16 bytes'), (NULL) t(s), VALUES ('0000111122223333') u(k);
--= ecb: string | cbc: string | gcm: string
--| 58235D9581FE5DAE65B8C9B955F1325BA2B86E759170DE0DDA876438211908C0 | 3030303031313131323232323333333344D38DCA4EB6BCB721CF58C0EFCFD0E746866B1E362B4970029723907928C81D | 313233343536373839303132DCA84F40E6759139B0513CA513B9EBC42805AA9C83C080B85CDA39EAAFDE74B7 |
--| A2B86E759170DE0DDA876438211908C0 | 303030303131313132323232333333331E5719BDEE79890113157FE3D9F64AE5 | 313233343536373839303132964F24F251D10D4B3BD375632FE3BA12 |
--| NULL | NULL | NULL |
SELECT mode, string(aes_decrypt(aes_encrypt('tëxt', repeat('k', 32), mode), repeat('k', 32), mode)) AS back, try_aes_decrypt('short', repeat('k', 32), mode) FROM VALUES ('ECB'), ('CBC'), ('GCM') t(mode);
--= mode: string | back: string | try_aes_decrypt(short, repeat(k, 32), mode, DEFAULT, ): binary
--| CBC | tëxt | NULL |
--| ECB | tëxt | NULL |
--| GCM | tëxt | NULL |
SELECT aes_decrypt(aes_encrypt('a', '0000111122223333'), '0000111122223334');
--! INVALID_PARAMETER_VALUE.AES_CRYPTO_ERROR
SELECT aes_decrypt('a', 'b');
--! INVALID_PARAMETER_VALUE.AES_KEY_LENGTH
SELECT aes_encrypt('a', '0000111122223333', 'CTR');
--! UNSUPPORTED_FEATURE.AES_MODE
SELECT aes_encrypt('a', '0000111122223333', 'CBC', 'DEFAULT', 'a');
--! INVALID_PARAMETER_VALUE.AES_IV_LENGTH
SELECT aes_encrypt('a', '0000111122223333', 'ECB', 'DEFAULT', '', 'a');
--! UNSUPPORTED_FEATURE.AES_MODE_AAD
