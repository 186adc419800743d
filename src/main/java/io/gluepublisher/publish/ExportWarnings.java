package io.gluepublisher.publish;

import io.gluepublisher.config.Settings;
import io.gluepublisher.export.Export;
import io.gluepublisher.rules.Findings;
import io.gluepublisher.rules.Rule;
import java.util.List;

/** The warnings about an export as a whole, which each of its tables gets whatever its outcome. */
final class ExportWarnings {
  private ExportWarnings() {}

  static List<String> of(Export export, Settings settings) {
    Findings findings = new Findings();
    export.details().unreadManifests().forEach(uri -> findings.add(Rule.MANIFEST_NOT_READ, uri));
    return findings.texts(settings.rules());
  }
}
