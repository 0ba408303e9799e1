// The picture is set by a method, not a prop, so that the rest of the page is not rendered again.
export default {
  template: `<img class="live-face" :src="url" alt="The face that the sliders describe">`,
  data: () => ({ url: null }),
  methods: {
    show(url) {
      this.url = url;
    },
  },
};
