package io.gluepublisher.source.export;

import static java.util.Comparator.comparing;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.gluepublisher.common.StoredObject;
import java.time.Instant;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** Orders exports that have a manifest. It is stored as an array of its three parts. */
@JsonFormat(shape = JsonFormat.Shape.ARRAY)
public record ExportVersion(
    @JsonProperty(required = true) @JsonSetter(nulls = Nulls.FAIL) Instant exportedAt,
    @JsonProperty(required = true) @JsonSetter(nulls = Nulls.FAIL) Instant storedAt,
    @JsonProperty(required = true) @JsonSetter(nulls = Nulls.FAIL) String uri)
    implements ExportOrder {
  /** Oldest first. Null stands for no export, and comes before them all. */
  public static final Comparator<@Nullable ExportVersion> ORDER =
      Comparator.nullsFirst(
          comparing(ExportVersion::exportedAt)
              .thenComparing(ExportVersion::storedAt)
              .thenComparing(ExportVersion::uri));

  public static @Nullable ExportVersion newer(
      @Nullable ExportVersion a, @Nullable ExportVersion b) {
    return ORDER.compare(a, b) > 0 ? a : b;
  }

  @Override
  public boolean isOlderThan(@Nullable ExportVersion other) {
    return ORDER.compare(this, other) < 0;
  }

  @Override
  public ExportVersion watermark() {
    return this;
  }

  @Override
  public boolean isStoredBefore(StoredObject file) {
    return file.isStoredAfter(storedAt);
  }
}
