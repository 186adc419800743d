package io.gluepublisher.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.gluepublisher.config.NamePattern;
import io.gluepublisher.config.NameToken;
import java.util.Locale;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.StringLength;

class LegalNamesPropertiesTest {

  @Property(seed = "5")
  void anyNameResolvesToALegalOne(@ForAll @StringLength(min = 1, max = 30) String name) {
    String legal =
        new NamePattern("publish_table_pattern", "{table}").resolve(Map.of(NameToken.TABLE, name));
    assertThat(legal)
        .matches("[\\p{javaLetterOrDigit}_]+")
        .isEqualTo(legal.toLowerCase(Locale.ROOT));
  }
}
