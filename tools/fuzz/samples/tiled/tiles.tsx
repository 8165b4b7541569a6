<tileset name="tiles" tilewidth="4" tileheight="4" margin="0" spacing="0" objectalignment="center">
 <tileoffset x="0" y="0"/><image source="sheet.png"/>
 <tile id="1" type="wall"><properties><property name="solid" type="bool" value="true"/></properties></tile>
 <tile id="2"><objectgroup><object x="1" y="1" width="2" height="3"><capsule/></object></objectgroup></tile>
 <tile id="3"><animation><frame tileid="4" duration="100"/></animation></tile>
</tileset>
