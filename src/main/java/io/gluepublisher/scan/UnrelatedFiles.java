package io.gluepublisher.scan;

import static java.util.stream.Collectors.toSet;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.config.PatternProposals;
import io.gluepublisher.scan.parquet.ParquetType;
import io.gluepublisher.schema.Field;
import io.gluepublisher.schema.rules.Findings;
import io.gluepublisher.schema.rules.Rule;
import io.gluepublisher.source.export.ExportTable;
import io.gluepublisher.source.export.TableContents;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Finds files that are likely to be different tables. */
public final class UnrelatedFiles {
  private UnrelatedFiles() {}

  /** Whether each has columns of its own, and they share under half of all. */
  public static boolean areUnrelated(ParquetType.Group one, ParquetType.Group other) {
    Set<String> own = namesOf(one);
    Set<String> others = namesOf(other);
    long shared = others.stream().filter(own::contains).count();
    return shared < own.size() && shared < others.size() && 3 * shared < own.size() + others.size();
  }

  private static Set<String> namesOf(ParquetType.Group schema) {
    return schema.members().stream().map(member -> Field.normalize(member.name())).collect(toSet());
  }

  /**
   * The setting that would separate a file from its neighbours, as a clause; empty if none does.
   */
  public static String proposal(ExportTable table, S3Uri file) {
    return PatternProposals.forUnrelated(file)
        .filter(unused -> table.contents() instanceof TableContents.Found)
        .map(pattern -> "with a metadata_location, path_pattern=" + pattern + " separates them")
        .orElse("");
  }

  static void check(ExportTable table, TableScan scan, Findings findings) {
    if (scan.schemas().size() < 2) {
      return;
    }
    if (!(table.contents() instanceof TableContents.Listed)) {
      scan.partitions()
          .forEach(
              partition ->
                  check(partition.files().stream(), Rule.UNRELATED_FILES, table, findings));
    }
    if (!findings.has(Rule.UNRELATED_FILES)) {
      check(
          scan.partitions().stream().flatMap(partition -> partition.files().stream()),
          Rule.UNRELATED_COLUMNS,
          table,
          findings);
    }
  }

  private static void check(
      Stream<ExportFile> files, Rule rule, ExportTable table, Findings findings) {
    Set<ParquetType.Group> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    List<ExportFile> distinct =
        files.filter(file -> file.rows() > 0 && seen.add(file.footer().schema())).toList();
    for (ExportFile file : distinct) {
      ExportFile first = distinct.get(0);
      if (areUnrelated(first.footer().schema(), file.footer().schema())) {
        String proposal = proposal(table, first.uri());
        findings.add(rule, first.uri(), proposal);
        findings.add(rule, file.uri(), proposal);
      }
    }
  }
}
