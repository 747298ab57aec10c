SELECT hex(hll_sketch_agg(id, 4)) AS hll, hex(theta_sketch_agg(id)) AS theta, hex(theta_sketch_agg(string(id)) FILTER (WHERE id = 1)) AS one, hex(theta_sketch_agg(id) FILTER (WHERE id < 0)) AS none FROM range(0, 3, 1, 1);
--= hll: string | theta: string | one: string | none: string
--| 0201070403000308CBD7C2042BF2FB06862FF90D0000000000000000000000000000000000000000 | 0104033D011ACC93032D0C35EE5BEFC8AE3EFA70D1DFA7AB834E208FB6C9A844 | 01030300003ACC9355D3073B4C21C309 | 01030300001E0000 |
SELECT hll_sketch_estimate(hll_sketch_agg(id, 8)), hll_sketch_estimate(hll_sketch_agg(string(id))), theta_sketch_estimate(theta_sketch_agg(id / 2, 6)), hex(theta_sketch_agg(array(id, 1), 4)) FROM range(0, 5000, 1, 1);
--= hll_sketch_estimate(hll_sketch_agg(id, 8)): bigint | hll_sketch_estimate(hll_sketch_agg(id, 12)): bigint | theta_sketch_estimate(theta_sketch_agg((id / 2), 6)): bigint | hex(theta_sketch_agg(array(id, 1), 4)): string
--| 5280 | 4978 | 6302 | 02040335011ACC93EF020B6F2F145F00105FBD1372A6DF7A348B486E3B8F945252B7BF66CF0807B16FE217E045403D663897B601FC865C1A2046C29F28B407E290F9E94C257E1A79769ED56A9848A07A1748724938D1A7118C9840E5397939A2F0384C744039F115E51D38FDF68C2F656496909DC6BCE0D230CE93 |
CREATE TEMP VIEW parts AS SELECT id % 3 AS k, hll_sketch_agg(id % 40) AS h, theta_sketch_agg(id % 500, 6) AS a, theta_sketch_agg(id % 200 + 100, 6) AS b, kll_sketch_agg_bigint(id) AS q FROM range(0, 540, 1, 1) GROUP BY 1;
SELECT k, theta_sketch_estimate(theta_union(a, b)), theta_sketch_estimate(theta_intersection(a, b)), theta_sketch_estimate(theta_difference(a, b)), hll_sketch_estimate(hll_union(h, h)) FROM parts;
--= k: bigint | theta_sketch_estimate(theta_union(a, b, 12)): bigint | theta_sketch_estimate(theta_intersection(a, b)): bigint | theta_sketch_estimate(theta_difference(a, b)): bigint | hll_sketch_estimate(hll_union(h, h, false)): bigint
--| 0 | 336 | 53 | 158 | 40 |
--| 1 | 345 | 41 | 160 | 40 |
--| 2 | 348 | 37 | 177 | 40 |
SELECT hll_sketch_estimate(hll_union_agg(h)), theta_sketch_estimate(theta_union_agg(a)), theta_sketch_estimate(theta_intersection_agg(b)), kll_sketch_get_n_bigint(kll_merge_agg_bigint(q)) FROM parts;
--= hll_sketch_estimate(hll_union_agg(h, false)): bigint | theta_sketch_estimate(theta_union_agg(a, 12)): bigint | theta_sketch_estimate(theta_intersection_agg(b)): bigint | kll_sketch_get_n_bigint(kll_merge_agg_bigint(q)): bigint
--| 40 | 573 | 149 | 540 |
SELECT k, kll_sketch_get_quantile_bigint(q, array(0, 0.5, 1)), kll_sketch_get_rank_bigint(q, 100), kll_sketch_get_n_bigint(kll_sketch_merge_bigint(q, q)) FROM parts;
--= k: bigint | kll_sketch_get_quantile_bigint(q, array(0, 0.5, 1)): array<bigint> | kll_sketch_get_rank_bigint(q, 100): double | kll_sketch_get_n_bigint(kll_sketch_merge_bigint(q, q)): bigint
--| 0 | [0, 267, 537] | 0.18888888888888888 | 360 |
--| 1 | [1, 268, 538] | 0.18888888888888888 | 360 |
--| 2 | [2, 269, 539] | 0.18333333333333332 | 360 |
-- These bytes were written by Spark.
SELECT kll_sketch_get_quantile_double(X'05010F000800080003000000000000000800010005000000000000000000F03F000000000000084000000000000000400000000000000840000000000000F03F', 0.5) AS q, kll_sketch_get_rank_float(X'02020F04C80008000000803F', 1) AS r;
--= q: double | r: double
--| 2.0 | 1.0 |
SELECT hll_union(hll_sketch_agg(1, 4), hll_sketch_agg(1, 5));
--! HLL_UNION_DIFFERENT_LG_K
SELECT hll_sketch_agg(1, 3);
--! HLL_INVALID_LG_K
SELECT hll_sketch_estimate(X'01');
--! HLL_INVALID_INPUT_SKETCH_BUFFER
SELECT theta_sketch_estimate(X'0104033E011ACC93FF16');
--! THETA_INVALID_INPUT_SKETCH_BUFFER
SELECT kll_sketch_get_n_bigint(X'01');
--! KLL_INVALID_INPUT_SKETCH_BUFFER
SELECT kll_sketch_get_quantile_bigint(kll_sketch_agg_bigint(1), 2);
--! KLL_SKETCH_INVALID_QUANTILE_RANGE
-- The size of this sketch takes two bytes of its header.
SELECT kll_sketch_get_n_bigint(q) AS n, kll_sketch_get_quantile_bigint(q, 0.5) AS median FROM (SELECT kll_sketch_agg_bigint(id, 1000) AS q FROM range(0, 900, 1, 2));
--= n: bigint | median: bigint
--| 900 | 449 |
