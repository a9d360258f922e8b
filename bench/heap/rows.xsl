<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:template match="/rows">
    <table>
      <xsl:for-each select="row">
        <xsl:sort select="name"/>
        <tr id="{@id}"><td><xsl:value-of select="concat(name, ': ', count * price)"/></td></tr>
      </xsl:for-each>
    </table>
  </xsl:template>
</xsl:stylesheet>
