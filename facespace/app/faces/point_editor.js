// A photograph with its outline and its points, to zoom into and to drag. All places are in the
// photograph's pixels, whose centres are at whole numbers. Each move names the photograph that it
// was made on, so that it can never be taken for another's.
const MARK_PX = 7; // on the screen, as is a key's step
const KEY_STEP_PX = 1, LARGE_KEY_STEP_PX = 10;
const ZOOM_STEP = 1.4, NARROWEST_VIEW = 40, FACE_MARGIN = 1.35;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const between = (value, low, high) => Math.min(Math.max(value, low), high);

export default {
  template: `
    <div class="editor" @keydown="onKey">
      <svg ref="svg" :viewBox="viewBox" tabindex="0" role="group"
           aria-label="The photograph. Arrow keys move the view, and plus and minus zoom."
           @wheel.prevent="onWheel" @pointerdown="grab($event, null)" @pointermove="onDrag"
           @pointerup="release" @pointercancel="release">
        <image :key="photograph.src" :href="photograph.src" x="-0.5" y="-0.5"
               :width="photograph.width" :height="photograph.height" preserveAspectRatio="none"
               @load="loadedSrc = $event.target.getAttribute('href')" />
        <g v-if="loadedSrc === photograph.src">
          <polygon class="outline" :points="photograph.outline.join(' ')" />
          <g v-for="(place, name) in places" :key="name" class="point" :class="{ own: name in own }"
             :data-point="name" :transform="'translate(' + place + ') scale(' + pixel + ')'"
             tabindex="0" role="button" :aria-label="meanings[name] + '. Arrow keys move it.'"
             @pointerdown.stop="grab($event, name)" @keydown="nudge($event, name)"
             @focus="focus(name)" @blur="focused = null"
             @pointerenter="hovered = name" @pointerleave="hovered = null">
            <circle class="reach" r="${2 * MARK_PX}" />
            <circle class="ring" r="${MARK_PX}" />
            <circle class="dot" r="1.2" />
          </g>
        </g>
      </svg>
      <div class="editor-hint" v-if="hint">{{ hint }}</div>
      <div class="editor-zoom">
        <q-btn flat dense icon="add" aria-label="Zoom in" @click="zoom(${ZOOM_STEP})" />
        <q-btn flat dense icon="remove" aria-label="Zoom out" @click="zoom(${1 / ZOOM_STEP})" />
        <q-btn flat dense icon="center_focus_strong" aria-label="Show the face" @click="fit" />
      </div>
      <q-resize-observer @resize="room = $event" />
    </div>`,
  props: { photograph: Object, points: Object, own: Object, meanings: Object },
  emits: ["moved"],
  data: () => ({
    room: { width: 1, height: 1 },
    centre: [0, 0],
    span: 1, // of the photograph, along the room's shorter side
    places: {},
    drag: null,
    hovered: null,
    focused: null,
    loadedSrc: null,
  }),
  computed: {
    pixel() {
      return this.span / Math.max(Math.min(this.room.width, this.room.height), 1);
    },
    viewBox() {
      const width = this.room.width * this.pixel, height = this.room.height * this.pixel;
      return [this.centre[0] - width / 2, this.centre[1] - height / 2, width, height].join(" ");
    },
    hint() {
      return this.meanings[this.drag?.name ?? this.hovered ?? this.focused];
    },
  },
  watch: {
    "photograph.src": { handler: "begin", immediate: true },
    points: { handler: "takePoints", immediate: true },
  },
  methods: {
    begin() {
      this.drag = this.hovered = null;
      this.fit();
    },
    takePoints() {
      const held = this.drag?.name ? { [this.drag.name]: this.places[this.drag.name] } : {};
      this.places = { ...this.points, ...held };
    },
    fit() {
      const { outline, width, height } = this.photograph;
      const corners = outline.length ? outline : [[0, 0], [width - 1, height - 1]];
      const low = [0, 1].map((axis) => Math.min(...corners.map((corner) => corner[axis])));
      const high = [0, 1].map((axis) => Math.max(...corners.map((corner) => corner[axis])));
      this.centre = [(low[0] + high[0]) / 2, (low[1] + high[1]) / 2];
      this.span = Math.max(high[0] - low[0], high[1] - low[1]) * (outline.length ? FACE_MARGIN : 1);
    },
    inPhotograph([x, y]) {
      return [between(x, 0, this.photograph.width - 1), between(y, 0, this.photograph.height - 1)];
    },
    under(event) {
      const toPhotograph = this.$refs.svg.getScreenCTM().inverse();
      const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(toPhotograph);
      return [x, y];
    },
    zoom(factor, about = this.places[this.focused] ?? this.centre) {
      const widest = FACE_MARGIN * Math.max(this.photograph.width, this.photograph.height);
      const span = between(this.span / factor, NARROWEST_VIEW, widest);
      const shrink = span / this.span;
      this.centre = this.inPhotograph(about.map((at, axis) => at + (this.centre[axis] - at) * shrink));
      this.span = span;
    },
    onWheel(event) {
      this.zoom(ZOOM_STEP ** between(-event.deltaY / 100, -1, 1), this.under(event));
    },
    shifted(place, right, down) {
      return this.inPhotograph([place[0] + right * this.pixel, place[1] + down * this.pixel]);
    },
    grab(event, name) {
      if (event.button !== 0) return;
      this.$refs.svg.setPointerCapture(event.pointerId);
      const from = name ? this.places[name] : this.centre;
      this.drag = { name, from, x: event.clientX, y: event.clientY };
    },
    onDrag(event) {
      if (!this.drag) return;
      const { name, from, x, y } = this.drag;
      if (name) this.places[name] = this.shifted(from, event.clientX - x, event.clientY - y);
      else this.centre = this.shifted(from, x - event.clientX, y - event.clientY);
    },
    release() {
      const drag = this.drag;
      this.drag = null;
      if (drag?.name && `${this.places[drag.name]}` !== `${drag.from}`) this.tell(drag.name, false);
    },
    nudge(event, name) {
      if (!(event.key in ARROWS)) return;
      event.preventDefault();
      event.stopPropagation();
      const step = event.shiftKey ? LARGE_KEY_STEP_PX : KEY_STEP_PX;
      const [right, down] = ARROWS[event.key];
      this.places[name] = this.shifted(this.places[name], right * step, down * step);
      this.keepInView(name);
      this.tell(name, true);
    },
    focus(name) {
      this.focused = name;
      if (!this.drag) this.keepInView(name);
    },
    keepInView(name) {
      const place = this.places[name];
      const isOutside = place.some((at, axis) => Math.abs(at - this.centre[axis]) > this.span / 2);
      if (isOutside) this.centre = [...place];
    },
    tell(name, byKey) {
      this.$emit("moved", { file: this.photograph.file, name, place: this.places[name], byKey });
    },
    onKey(event) {
      if (event.ctrlKey || event.metaKey) return;
      if (event.key === "+" || event.key === "=") this.zoom(ZOOM_STEP);
      else if (event.key === "-") this.zoom(1 / ZOOM_STEP);
      else if (event.key in ARROWS) {
        event.preventDefault();
        const [right, down] = ARROWS[event.key];
        const step = 4 * LARGE_KEY_STEP_PX;
        this.centre = this.shifted(this.centre, right * step, down * step);
      }
    },
  },
};
