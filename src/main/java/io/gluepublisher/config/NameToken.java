package io.gluepublisher.config;

import java.util.Locale;

/** The placeholders of a name pattern. */
public enum NameToken {
  SCHEMA,
  TABLE,
  DATABASE,
  SUBPATH,
  DATE,
  TIMESTAMP,
  UUID;

  @Override
  public String toString() {
    return "{" + name().toLowerCase(Locale.ROOT) + "}";
  }
}
