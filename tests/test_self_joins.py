"""What vonk refuses of self-joins. tests/scripts/resolution.py has those that give Spark's rows."""

from harness import Vonk


def test_an_unchecked_column_of_the_right_side_is_refused(vonk: Vonk) -> None:
    job = vonk.job(
        """
        spark.conf.set("spark.sql.analyzer.failAmbiguousSelfJoin", False)
        items = spark.range(3)
        later = items.where("id > 0")
        items.join(later, "id", "left").select(later.id).show()
        """
    )
    assert "failAmbiguousSelfJoin=false" in vonk("run", job, code=1).stderr
