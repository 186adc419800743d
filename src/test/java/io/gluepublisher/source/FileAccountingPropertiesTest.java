package io.gluepublisher.source;

import static io.gluepublisher.fixtures.LooseJson.fields;
import static io.gluepublisher.fixtures.PublisherFixture.lines;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.gluepublisher.error.ExportRejectedException;
import io.gluepublisher.fixtures.PublisherFixture;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Over generated folder trees: every Parquet file with rows is published or named, and no file that
 * is known to be no data is either.
 */
class FileAccountingPropertiesTest {
  private static final String ROOT = "s3://lake/run/";
  private static final String ORDERS = ROOT + "sales/orders/";
  private static final int TREES = 150;

  private static final List<List<String>> LAYOUTS =
      List.of(
          List.of(""),
          List.of("d=1/", "d=2/", "__NULL__/"),
          List.of("_y=1/", "_y=2/", "_NULL_/"),
          List.of("d=1/_h=1/", "d=1/_h=2/", "d=1/__NULL__/"),
          List.of("", "2025/12/10/"),
          List.of("2025/12/", "2026/01/"));
  private static final List<String> ODD_FOLDERS =
      List.of("", "", "", "sub/", "_old/", ".trash/", "_k=v/", "__NULL__/", "2025-12-10/", "e=1/");
  private static final List<String> NAMES =
      List.of("%s.parquet", "%s", "_%s.parquet", ".%s", "_v=%s.parquet");
  private static final List<String> NO_DATA =
      List.of(
          "_temporary/0/%s.parquet",
          ".spark-staging-1/%s.parquet", ".%s.inprogress.1", "%s.skip.parquet");

  enum Route {
    FOLDER,
    PARTITION,
    MARKER,
    MANIFEST
  }

  @ParameterizedTest
  @EnumSource
  void everyFileIsAccountedFor(Route route) {
    long published = IntStream.range(0, TREES).filter(seed -> new Tree(seed).check(route)).count();

    assertThat(published).as("trees that are not refused").isGreaterThan(TREES / 3);
  }

  /** At most three files are odd, as a warning counts those after its third. */
  private static final class Tree {
    private final PublisherFixture lake = new PublisherFixture();
    private final SourceExportWriter sources = new SourceExportWriter(lake);
    private final int seed;
    private final Random random;
    private final List<String> layout;
    private final List<String> withRows = new ArrayList<>();
    private final List<String> noData = new ArrayList<>();
    private final List<String> uncommitted = new ArrayList<>();
    private char nextName = 'a';

    Tree(int seed) {
      this.seed = seed;
      random = new Random(new SplittableRandom(seed).nextLong());
      layout = pick(LAYOUTS);
      layout.forEach(folder -> withRows.add(store(ORDERS + folder, "%s.parquet")));
      for (int n = random.nextInt(3); n > 0; n--) {
        String home = random.nextInt(5) == 0 ? ROOT + "sales/" : ORDERS + pick(layout);
        withRows.add(store(home + pick(ODD_FOLDERS), pick(NAMES)));
      }
      for (int n = random.nextInt(3); n > 0; n--) {
        noData.add(store(ORDERS + pick(layout), pick(NO_DATA)));
      }
      if (random.nextInt(4) == 0) {
        String folder = ORDERS + pick(layout);
        sources.text(folder + "_started_7", "");
        uncommitted.add(store(folder, "part-0-tid-7-%s.parquet"));
        withRows.addAll(uncommitted);
      }
      lake.s3.pageSize(pick(List.of(2, 1000)));
      lake.environment.put("GLUE_PUBLISHER_METADATA_LOCATION", "s3://lake/meta/");
    }

    /** False if the export is refused, which shows no row. */
    boolean check(Route route) {
      String scope =
          switch (route) {
            case FOLDER -> ROOT;
            case PARTITION -> ORDERS + layout.get(0);
            case MARKER, MANIFEST -> ORDERS;
          };
      ObjectNode event =
          fields("exclude_files: '*.skip.parquet'")
              .put("table_format", pick(List.of("auto", "auto", "symlink", "iceberg")));
      switch (route) {
        case FOLDER, PARTITION -> event.put("location", scope);
        case MARKER -> event.put("manifest", sources.success(scope));
        case MANIFEST -> event.put("manifest", lake.export("run", "sales.orders").store());
      }
      String tree = "seed %d, %s, %s".formatted(seed, event, lake.s3.uris(ROOT));
      JsonNode result;
      try {
        result = lake.invoke(event);
      } catch (ExportRejectedException e) {
        assertThat(e.getMessage())
            .as(tree)
            .matches(
                "(?s)(LAYOUT_INVALID|MISREAD_REFUSED|STRAY_FILES|FILE_MISSING|MANIFEST_INVALID|NAME_COLLISION).*s3://lake/run/.*");
        return false;
      }
      List<String> visible =
          lake.glue.tableNames().stream()
              .flatMap(table -> lake.visibleFiles(table).stream())
              .toList();
      String warnings =
          lines(result, "warnings").stream()
              .filter(
                  warning ->
                      warning.matches("(HIDDEN_FILE|UNCOMMITTED_FILE|FILE_NOT_PUBLISHED):.*"))
              .collect(joining());
      List<String> ignored = result.get("ignored").findValuesAsText("uri");
      assertThat(visible)
          .as(tree)
          .doesNotHaveDuplicates()
          .noneMatch(noData::contains)
          .noneMatch(uncommitted::contains);
      assertThat(noData)
          .as(tree)
          .noneMatch(file -> warnings.contains(file) || ignored.contains(file));
      assertThat(withRows)
          .as("%s gave %s", tree, result)
          .filteredOn(file -> file.startsWith(scope))
          .allMatch(
              file ->
                  visible.contains(file)
                      || warnings.contains(file)
                      || ignored.stream().anyMatch(file::startsWith));
      return true;
    }

    private String store(String folder, String form) {
      return sources.parquet(folder + form.replace("%s", "file" + nextName++)).get(0);
    }

    private <T> T pick(List<T> choices) {
      return choices.get(random.nextInt(choices.size()));
    }
  }
}
