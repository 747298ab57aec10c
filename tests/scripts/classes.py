"""The objects that a script gets are of the classes that it imports, which tests mock and libraries extend."""

from unittest import mock

from pyspark import SparkContext
from pyspark.sql import (
    Catalog,
    DataFrameReader,
    DataFrameWriter,
    DataFrameWriterV2,
    GroupedData,
    Observation,
    SparkSession,
    SQLContext,
    UDFRegistration,
    UDTFRegistration,
)
from pyspark.sql.conf import RuntimeConfig
from pyspark.sql.streaming import DataStreamReader, StreamingQueryManager
from scenario import case, raises

spark = SparkSession.builder.appName("first").config("spark.sql.ansi.enabled", False).getOrCreate()
numbers = spark.range(3)

INSTANCES = {
    SparkSession: (lambda: spark, "sql"),
    Catalog: (lambda: spark.catalog, "tableExists"),
    RuntimeConfig: (lambda: spark.conf, "get"),
    DataFrameReader: (lambda: spark.read, "parquet"),
    DataFrameWriter: (lambda: numbers.write.mode("append"), "saveAsTable"),
    DataFrameWriterV2: (lambda: numbers.writeTo("t"), "using"),
    DataStreamReader: (lambda: spark.readStream, "load"),
    StreamingQueryManager: (lambda: spark.streams, "get"),
    GroupedData: (lambda: numbers.groupBy("id"), "sum"),
    UDFRegistration: (lambda: spark.udf, "register"),
    UDTFRegistration: (lambda: spark.udtf, "register"),
    SparkContext: (lambda: spark.sparkContext, "textFile"),
}


@case
def instances_and_mocks() -> None:
    for kind, (instance, method) in INSTANCES.items():
        with mock.patch.object(kind, method, return_value="mocked"):
            print(type(instance()).__name__, isinstance(instance(), kind), getattr(instance(), method)("x"))
    print(isinstance(Observation(), Observation), isinstance(spark.newSession(), SparkSession))


@case
def a_mocked_statement_does_not_run() -> None:
    spark.sql("CREATE TABLE kept USING parquet AS SELECT 1 AS a")
    with mock.patch("pyspark.sql.SparkSession.sql", autospec=True) as sql:
        spark.sql("DROP TABLE kept")
        SQLContext(spark.sparkContext).sql("DROP TABLE kept")
    print(
        sql.call_count, sql.call_args.args[0] is spark, spark.catalog.tableExists("kept"), spark.sql("SELECT 1").count()
    )


@case
def mocks_of_properties_and_of_one_object() -> None:
    for name in ("version", "read", "catalog", "sparkContext"):
        with mock.patch.object(SparkSession, name, new_callable=mock.PropertyMock, return_value="mocked"):
            print(getattr(spark, name))
    with mock.patch.object(spark, "table", return_value=1), mock.patch.object(spark.conf, "get", return_value="2"):
        print(spark.table("absent"), spark.conf.get("absent"), spark.createDataFrame([(3,)]).first())
    with mock.patch.object(SparkSession, "createDataFrame", return_value="mocked"):
        print(spark.createDataFrame([]), spark.sparkContext.parallelize([1]).map(str).collect())
    with mock.patch.object(SparkSession, "read"):
        print(spark.table("kept").collect())
    double = mock.create_autospec(SparkSession, instance=True)
    print(isinstance(double, SparkSession), hasattr(double, "newSession"), hasattr(double, "absent"))


@case
def added_methods() -> None:
    SparkSession.answer = lambda self: self.range(42).count()
    Catalog.names = lambda self: [table.name for table in self.listTables()]
    DataFrameReader.nothing = lambda self: "added"
    print(spark.answer(), spark.newSession().answer(), spark.catalog.names(), spark.read.nothing())


@case
def one_session() -> None:
    print(SparkSession(spark.sparkContext).range(2).count(), SparkSession.active().conf.get("spark.app.name"))
    print("first" in spark._repr_html_())
    with raises():
        SparkSession.builder.create()


@case
def a_builder_sets_what_it_is_given_again() -> None:
    builder = SparkSession.builder.config("shop.city", "Delft")
    builder.getOrCreate().conf.set("shop.city", "Gouda")
    print(builder.getOrCreate().conf.get("shop.city"))
    late = builder.config("spark.sql.warehouse.dir", "elsewhere").getOrCreate()
    print(late.conf.get("spark.sql.warehouse.dir").endswith("elsewhere"), late.catalog.tableExists("kept"))


@case
def sessions_share_the_settings_of_hadoop() -> None:
    earlier = spark.newSession()
    spark._jsc.hadoopConfiguration().set("shop.region", "west")
    print([other._jsc.hadoopConfiguration().get("shop.region") for other in (earlier, spark.newSession())])


@case
def a_session_after_stop_has_its_own_options() -> None:
    spark.stop()
    print(SparkSession.getActiveSession(), SparkSession._instantiatedSession)
    with SparkSession.builder.appName("second").config("spark.shop.floor", 2).getOrCreate() as second:
        print(second.sparkContext.appName, second.newSession().conf.get("spark.shop.floor"))
        print(SparkSession._instantiatedSession is second, second.conf.get("spark.sql.ansi.enabled"))
        print(second.newSession().conf.get("spark.sql.ansi.enabled"))
    print(SparkSession.getActiveSession())
