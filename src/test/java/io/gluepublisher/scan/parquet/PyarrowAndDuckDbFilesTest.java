package io.gluepublisher.scan.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.fixtures.DuckParquet;
import io.gluepublisher.fixtures.PublisherFixture;
import java.io.IOException;
import java.io.InputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PyarrowAndDuckDbFilesTest {
  private final PublisherFixture lake = new PublisherFixture();

  @ParameterizedTest
  @CsvSource({"modern, 1", "legacy, 1", "empty, 0"})
  void pyarrow(String name, String rows) throws IOException {
    try (InputStream file =
        PyarrowAndDuckDbFilesTest.class.getResourceAsStream("/pyarrow/" + name + ".parquet")) {
      lake.publish(lake.export("mon", "port.ships").file("a", file.readAllBytes()));
    }
    assertThat(lake.columns("port.ships"))
        .containsExactly(
            "small smallint",
            "price decimal(9,2)",
            "seen timestamp",
            "nothing int",
            "tags array<string>",
            "counts map<string,int>");
    assertThat(lake.table("port.ships").parameters()).containsEntry("numRows", rows);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1::UTINYINT|smallint",
        "1::DECIMAL(30,4)|decimal(30,4)",
        "uuid()|binary",
        "DATE '2026-01-02'|date",
        "[{Beam: 1}]|array<struct<beam:int>>",
        "map([1],[[true]])|map<int,array<boolean>>"
      })
  void duckDb(String value, String glue) {
    lake.publish(
        lake.export("mon", "port.ships").file("a", DuckParquet.of("SELECT " + value + " AS c")));
    assertThat(lake.columns("port.ships")).containsExactly("c " + glue);
  }
}
