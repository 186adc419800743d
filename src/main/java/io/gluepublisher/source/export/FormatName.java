package io.gluepublisher.source.export;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** The name of a {@code TableFormat}, as in {@code table_format} and the stored state. */
public record FormatName(String value) {
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public FormatName {
    value = value.toLowerCase(Locale.ROOT);
  }

  @JsonValue
  @Override
  public String toString() {
    return value;
  }
}
