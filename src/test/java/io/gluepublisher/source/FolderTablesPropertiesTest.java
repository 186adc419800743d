package io.gluepublisher.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.common.StoredObject;
import io.gluepublisher.config.SettingValues;
import io.gluepublisher.config.Settings;
import io.gluepublisher.fixtures.LooseJson;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Over generated keys: each Parquet file is in exactly one table, which may be refused, or in one
 * leftover that somebody names.
 */
class FolderTablesPropertiesTest {
  private static final S3Uri ROOT = new S3Uri("lake", "run/");
  private static final List<String> FOLDERS =
      List.of(
          "sales",
          "sales",
          "orders",
          "orders",
          "items",
          "d=1",
          "d=2",
          "k=NULL",
          "__NULL__",
          "2025",
          "12",
          "2025-12-10",
          "520225fa-0ffb-4c95-b5d1-a2a862081d27",
          "_old",
          "_k=v",
          "public.orders",
          "data",
          "base_0000001",
          "baseline_to_5/sales/orders",
          "incremental_from_5_to_7/sales/orders",
          "incremental_from_5_to_9/sales/orders",
          "incremental_from_7_to_7/sales/orders",
          "baseline_to_7/sales/orders");
  private static final List<String> FILES =
      List.of(
          "a.parquet",
          "a.parquet",
          "b",
          "_c.parquet",
          "x.skip.parquet",
          "train-00000-of-00001.parquet",
          "t_20241107093000.parquet");
  private static final List<String> OTHERS =
      List.of(
          "_delta_log/0.json",
          ".hoodie/hoodie.properties",
          "metadata/1.metadata.json",
          "readme.txt",
          "_SUCCESS");
  private static final List<String> PATTERNS =
      List.of(
          "",
          "",
          "",
          "run/{schema}/{table}",
          "run/{table}/{key}",
          "run/{schema}/{table}.parquet",
          "run/*/{schema}/{table}");

  private static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static StoredObject object(Random random, List<S3Uri> folders, List<String> names) {
    return new StoredObject(
        pick(random, folders).child(pick(random, names)),
        9,
        "tag",
        Instant.ofEpochSecond(random.nextInt(4)));
  }

  @Test
  void everyFileEndsInExactlyOnePlace() {
    Map<String, Integer> seen = new TreeMap<>();
    for (int seed = 0; seed < 3000; seed++) {
      Random random = new Random(new SplittableRandom(seed).nextLong());
      List<S3Uri> folders = new ArrayList<>(List.of(ROOT));
      IntStream.range(0, 1 + random.nextInt(8))
          .forEach(n -> folders.add(pick(random, folders).child(pick(random, FOLDERS) + "/")));
      Map<S3Uri, StoredObject> objects = new TreeMap<>();
      Stream.generate(() -> object(random, folders, random.nextInt(8) == 0 ? OTHERS : FILES))
          .limit(1 + random.nextInt(12))
          .forEach(object -> objects.put(object.uri(), object));
      Settings settings =
          Settings.of(
              SettingValues.NONE.withFields(
                  LooseJson.fields("exclude_files: '*.skip.parquet'")
                      .put("path_pattern", pick(random, PATTERNS))));
      StoredObject marker =
          random.nextBoolean() ? null : object(random, folders, List.of("manifest.json"));
      String tree =
          "seed %d: %s under %s".formatted(seed, objects.keySet(), settings.pathPattern());

      FolderTables found =
          FolderTables.of(ROOT, objects.values(), marker, settings, settings.pathPattern());
      Predicate<StoredObject> isParquet = object -> FILES.contains(object.uri().name());
      assertThat(
              Stream.concat(
                      found.tables().stream().map(FolderTables.Table::files),
                      found.leftovers().stream().map(FolderTables.Leftover::files))
                  .flatMap(List::stream)
                  .filter(isParquet))
          .as(tree)
          .containsExactlyInAnyOrderElementsOf(
              objects.values().stream().filter(isParquet).toList());
      for (FolderTables.Leftover leftover : found.leftovers()) {
        for (StoredObject file : leftover.files().stream().filter(isParquet).toList()) {
          boolean isNamedElsewhere =
              file.uri().name().contains("skip")
                  || Stream.concat(
                          found.tables().stream().map(FolderTables.Table::location),
                          found.leftovers().stream()
                              .filter(other -> other.kind() == FolderTables.Kind.IGNORED)
                              .map(FolderTables.Leftover::uri))
                      .anyMatch(folder -> folder.contains(file.uri()))
                  || found.tables().stream().anyMatch(table -> RunChains.runOf(table).isPresent());
          assertThat(
                  leftover.kind() == FolderTables.Kind.UNNAMED
                      ? isNamedElsewhere
                      : leftover.uri().contains(file.uri()))
              .as("%s in %s", file.uri(), tree)
              .isTrue();
        }
        seen.merge(leftover.kind().name(), 1, Integer::sum);
      }
      found
          .tables()
          .forEach(
              table -> seen.merge(table.refusal() == null ? "table" : "refusal", 1, Integer::sum));

      List<StoredObject> shuffled = new ArrayList<>(objects.values());
      Collections.shuffle(shuffled, random);
      assertThat(FolderTables.of(ROOT, shuffled, marker, settings, settings.pathPattern()))
          .as(tree)
          .hasToString(found.toString());
    }
    assertThat(seen)
        .hasSize(6)
        .allSatisfy((kind, count) -> assertThat(count).as(kind).isGreaterThan(50));
  }
}
