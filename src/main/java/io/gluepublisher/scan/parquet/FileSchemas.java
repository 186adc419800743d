package io.gluepublisher.scan.parquet;

import static java.util.Objects.requireNonNull;

import io.gluepublisher.common.S3Uri;
import io.gluepublisher.schema.Field;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.apache.parquet.format.SchemaElement;

/** The distinct schemas of one table's files. Files with equal schemas share one instance. */
public final class FileSchemas {
  /** Iceberg's default limit on columns with metrics, which keeps wide tables' manifests small. */
  private static final int MAX_COLUMNS = 100;

  /**
   * A schema, with its top-level primitive columns by their names in lower case.
   *
   * @param withStatistics the columns whose statistics a format can store
   */
  record Parsed(
      List<SchemaElement> elements,
      ParquetType.Group root,
      Map<String, ParquetType.Leaf> primitives,
      List<String> withStatistics,
      SchemaTraits traits,
      Map<FooterTraits, FooterTraits> shared) {
    ParquetType.Leaf leaf(String name) {
      return requireNonNull(primitives.get(name));
    }

    List<String> keyColumns(FooterParts parts) {
      return parts.keys().stream().filter(primitives::containsKey).toList();
    }

    boolean needsAllRowGroups(FooterParts parts) {
      return parts.statistics()
          || parts.writer()
          || (parts.traits() && !traits.bounded().isEmpty())
          || !keyColumns(parts).isEmpty();
    }

    FooterTraits intern(FooterTraits found) {
      return shared.computeIfAbsent(found, same -> same);
    }
  }

  private final Map<List<SchemaElement>, Parsed> byElements = new ConcurrentHashMap<>();
  private final Map<ParquetType.Group, Parsed> byRoot =
      Collections.synchronizedMap(new IdentityHashMap<>());
  private final Predicate<String> isExcluded;

  /** No statistics are kept of the columns that pass the test. */
  public FileSchemas(Predicate<String> isExcluded) {
    this.isExcluded = isExcluded;
  }

  Parsed intern(List<SchemaElement> elements, S3Uri file) throws NotParquetException {
    ParquetType.Group root = ParquetSchemaParser.of(elements, file);
    return byElements.computeIfAbsent(
        elements,
        unused -> {
          Map<String, ParquetType.Leaf> primitives = new LinkedHashMap<>();
          for (ParquetType.Member member : root.members()) {
            if (member.type() instanceof ParquetType.Leaf leaf) {
              primitives.put(Field.normalize(member.name()), leaf);
            }
          }
          List<String> withStatistics =
              primitives.keySet().stream().limit(MAX_COLUMNS).filter(isExcluded.negate()).toList();
          Parsed parsed =
              new Parsed(
                  elements,
                  root,
                  primitives,
                  withStatistics,
                  SchemaTraits.of(elements),
                  new ConcurrentHashMap<>());
          byRoot.put(root, parsed);
          return parsed;
        });
  }

  Parsed of(Footer footer) {
    return requireNonNull(byRoot.get(footer.schema()));
  }

  /** The columns whose statistics these parts include. */
  List<String> columnsOf(Parsed schema, FooterParts parts) {
    return parts.statistics() ? schema.withStatistics : List.of();
  }

  /** What reading these parts of the file would give, if an earlier read has it all. */
  public Optional<Footer> narrow(Footer earlier, FooterParts parts) {
    Parsed schema = of(earlier);
    if (!earlier.keyColumns().keySet().containsAll(schema.keyColumns(parts))) {
      return Optional.empty();
    }
    return parts.statistics()
        ? Optional.of(earlier)
            .filter(footer -> footer.statistics().columns().equals(schema.withStatistics))
        : Optional.of(
            new Footer(
                earlier.schema(),
                earlier.rows(),
                earlier.codec(),
                PackedStatistics.NONE,
                earlier.traits(),
                earlier.keyColumns()));
  }
}
