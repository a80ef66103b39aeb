lowp vec4 c = texture2D(texture, vTexcoord * width / width1);
gl_FragColor = c * vColour;
